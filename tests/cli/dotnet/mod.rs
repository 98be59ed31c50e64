//! .NET assemblies.

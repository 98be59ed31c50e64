//! Unity IL2CPP builds.

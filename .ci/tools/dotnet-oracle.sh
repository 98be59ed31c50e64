# shellcheck shell=bash
# The System.Reflection.Metadata program that the .NET tests compare with. `base.sh` installs the SDK.
if [ ! -f dotnet-oracle/oracle.runtimeconfig.json ]; then
  DOTNET=$PWD/dotnet/lib/dotnet/dotnet sh "$HINTS_SHARED/dotnet/oracle/build.sh" dotnet-oracle
fi

# shellcheck shell=bash
# The runtimes that write the two older kinds of JIT profile, and a large program that records its own.
conda dotnet3.1 dotnet-runtime=3.1
conda dotnet7 dotnet-runtime=7
conda powershell powershell=7.6

#!/usr/bin/env bash
# Needs the .NET 10 SDK, lz4 and Perl.
set -euo pipefail
root=$HINTS_TOOLS/dotnet/lib/dotnet
sdk=("$root"/sdk/10.*)
framework=("$root"/packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0/*.dll)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
csc() {
  "$root/dotnet" "${sdk[0]}/Roslyn/bincore/csc.dll" -nologo -noconfig -optimize -deterministic -debug- -unsafe \
    "${framework[@]/#/-r:}" "$@"
}
csc -out:Shop.dll -resource:src/receipt.txt src/Shop.cs
csc -out:Async.dll -langversion:preview -features:runtime-async=on -nowarn:SYSLIB5007 src/Async.cs
csc -out:"$work/Shop.dll" -platform:x64 -refonly src/Shop.cs
cp "$work/Shop.dll" Shop.ref64.dll

mkdir -p lines
lines() { csc -optimize- -pathmap:"$PWD=/,$work=/" "$@" src/Lines.cs; }
lines -out:lines/Lines.dll -debug:portable
lines -out:"$work/Lines.dll" -debug:embedded
cp "$work/Lines.dll" lines/Embedded.dll

cp "${sdk[0]}/Microsoft.NET.HostModel.dll" "$work"
cp Shop.runtimeconfig.json "$work/Make.runtimeconfig.json"
csc -out:"$work/Make.dll" -r:"$work/Microsoft.NET.HostModel.dll" src/Make.cs
"$root/dotnet" "$work/Make.dll" .

# Android's form, around a block that the lz4 program packed. Its legacy frame has 8 bytes before the block.
{
  perl -e 'print "XALZ", pack "VV", 0, -s "Shop.dll"'
  lz4 -l -12 -c Shop.dll | tail --bytes +9
} >Shop.xalz.dll

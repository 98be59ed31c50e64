# shellcheck shell=bash
debian chromium libicu72 openjdk-17-jdk shellcheck time
conda rust rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
conda wabt wabt binaryen
conda dotnet dotnet-sdk=10
for version in 22 24 26; do
  conda "node$version" "nodejs=$version"
done

# shellcheck shell=bash
# Real modules: five workloads, and a Unity build of 98.6 MB.
if [ ! -d workloads/node_modules ]; then
  cp -r --no-preserve=mode "$HINTS_SHARED/wasm/workloads" .
  npm install --silent --prefix workloads
fi
if [ ! -f unity/package/unity.wasm ]; then
  mkdir -p unity
  package=$(npm pack --silent @dcl/explorer@1.0.164509-20240802172549.commit-fb95b9b)
  tar -xzf "$package" -C unity package/unity.{wasm,data,symbols.json}
  rm "$package"
fi

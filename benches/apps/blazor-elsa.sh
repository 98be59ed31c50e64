# shellcheck shell=sh
# Elsa Studio, dotnet publish of Blazor WebAssembly 10.
# It runs in an empty folder, and writes the site to the absolute path that it is given.
set -e
out=$1
npm pack -s @elsa-workflows/elsa-studio-wasm@3.8.2; mkdir -p "$out"
tar xzf elsa-workflows-elsa-studio-wasm-3.8.2.tgz -C "$out" --strip-components 1
sed -i '/fonts.g/d; s|<elsa-studio-workflow-definition-editor.*|<elsa-workflow-definition-list></elsa-workflow-definition-list>|' "$out/index.html"
echo '{"Backend":{"Url":"https://backend.invalid/elsa/api"}}' > "$out/appsettings.json"

# shellcheck shell=sh
# Flet's client: Flutter, dart2wasm + skwasm, with Pyodide in a worker.
# It runs in an empty folder, and writes the site to the absolute path that it is given.
set -e
out=$1
[ -d venv ] || { python3 -m venv venv; venv/bin/pip -q install flet==1.0.5 flet-web==1.0.5 flet-cli==1.0.5; }
mkdir -p app; cat > app/main.py <<'P'
import flet as ft
def main(page: ft.Page):
    todos = ft.Column([ft.Checkbox(label="Ship it")]); field = ft.TextField(label="New task")
    def add(e): todos.controls.append(ft.Checkbox(label=field.value)); page.title = "added"; page.update()
    def pick(e): page.show_dialog(ft.DatePicker()); page.title = "picked"; page.update()
    page.add(ft.Row([field, ft.Button("Add", on_click=add), ft.Button("Date", on_click=pick)]), todos)
    page.title = "ready"; page.update()
ft.run(main)
P
venv/bin/pip -q install --upgrade --no-deps --no-compile --target app/__pypackages__ flet==1.0.5 repath six msgpack; find app -name '*.so' -delete
cp -r venv/lib/python3*/site-packages/flet_web/web "$out"; (cd app; tar czf "$out/app.tar.gz" -- *)
# What `flet publish --no-cdn` sets; that command wants to download Pyodide again.
sed -i 's#<!-- fletAppConfig -->#<script>Object.assign(flet, {pyodide: true, noCdn: true, webRenderer: "auto", canvasKitBaseUrl: "/canvaskit/", fontFallbackBaseUrl: "assets/fonts/", pythonModuleName: "main", micropipIncludePre: false})</script>#' "$out/index.html"
f=$out/assets/assets/fonts/roboto/v32; mkdir -p "$f"; cp "$out/assets/fonts/roboto.woff2" "$f/KFOmCnqEu92Fr1Me4GZLCzYlKw.woff2"

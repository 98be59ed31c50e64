# shellcheck shell=sh
# The Rerun viewer (Rust, egui, wgpu), built by Vite.
# It runs in an empty folder, and writes the site to the absolute path that it is given.
set -e
out=$1
npm init -y >/dev/null; npm i -s vite @rerun-io/web-viewer@0.33.0
cat > index.html <<'H'
<!doctype html><meta charset=utf-8><title>Rerun</title><body style="margin:0"><script type=module>
import { WebViewer } from "@rerun-io/web-viewer";
const v = window.viewer = new WebViewer();
await v.start(null, document.body, { width: "100vw", height: "100vh", render_backend: "webgl" });
requestAnimationFrame(() => requestAnimationFrame(() => window.ready = true));
</script>
H
npx vite build --target esnext --outDir "$out" --emptyOutDir

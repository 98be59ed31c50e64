# shellcheck shell=sh
# Threaded Emscripten, loaded as ffmpeg.wasm's manual says (toBlobURL).
# It runs in an empty folder, and writes the site to the absolute path that it is given.
set -e
out=$1
npm init -y >/dev/null; npm i -s vite @ffmpeg/ffmpeg@0.12.15 @ffmpeg/util@0.12.2 @ffmpeg/core-mt@0.12.10
mkdir -p public/core; cp node_modules/@ffmpeg/core-mt/dist/esm/* public/core
cat > index.html <<'H'
<!doctype html><meta charset=utf-8><title>ffmpeg mt</title><video id=v controls></video><button id=gif>GIF</button><img id=i><script type=module>
import { FFmpeg } from "@ffmpeg/ffmpeg"; import { toBlobURL } from "@ffmpeg/util";
const f = new FFmpeg(), b = new URL("core/", location).href;
await f.load({ coreURL: await toBlobURL(b + "ffmpeg-core.js", "text/javascript"), wasmURL: await toBlobURL(b + "ffmpeg-core.wasm", "application/wasm"), workerURL: await toBlobURL(b + "ffmpeg-core.worker.js", "text/javascript") });
const run = async (args, name) => { await f.exec([...args, name]); return URL.createObjectURL(new Blob([await f.readFile(name)])); };
gif.onclick = async () => { i.src = await run(["-threads", "2", "-i", "a.mp4", "-threads", "2"], "b.gif"); };
v.src = await run(["-f", "lavfi", "-i", "testsrc=d=1:s=160x120:r=10", "-threads", "2", "-pix_fmt", "yuv420p"], "a.mp4"); window.ready = true;
</script>
H
npx vite build --target esnext --outDir "$out" --emptyOutDir

// As module-only-release, on a host that lets all files be cached but the page and the module, which it names exactly.
import release from "./module-only-release.mjs";

export default {
  ...release,
  split: "may",
  host: { cache: (path) => (["/", "/app.wasm"].includes(path) ? "no-cache" : "max-age=3600") },
};

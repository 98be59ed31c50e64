// As cached-by-exact-name, with `no-store` for all other files. The page wraps `fetch`, so the loader has a tag.
import byName from "./cached-by-exact-name.mjs";

const WRAPPER = `<script>const plainFetch = fetch; window.fetch = (...args) => plainFetch(...args);</script>`;

export default {
  ...byName,
  site: { ...byName.site, "index.html": byName.site["index.html"].replace("<script", `${WRAPPER}$&`) },
  host: { cache: (path) => (["/app.wasm", "/glue.js"].includes(path) ? "max-age=3600" : "no-store") },
};

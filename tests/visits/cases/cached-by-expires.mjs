// As cached-by-exact-name, on a host that says so with `Expires` alone.
import byName from "./cached-by-exact-name.mjs";

const inSeconds = (seconds) => new Date(Date.now() + 1000 * seconds).toUTCString();

export default {
  ...byName,
  host: {
    cache: () => "public",
    more: (path) => ({ expires: inSeconds(["/app.wasm", "/glue.js"].includes(path) ? 3600 : -10) }),
  },
};

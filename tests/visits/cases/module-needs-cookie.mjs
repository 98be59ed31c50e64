// The host sends the module only to a visitor who has signed in, by a rule for its name.
import { APP, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      const reply = await fetch("app.wasm");
      const app = reply.ok && (await WebAssembly.instantiateStreaming(reply)).instance.exports;
      window.later = app.cold;
      window.ready = app ? app.hot() : reply.status;`),
    "app.wasm": APP,
  },
  host: { refuse: (path) => path === "/app.wasm" && [401] },
  steps: ({ open }) => open(),
  gives: 401,
};

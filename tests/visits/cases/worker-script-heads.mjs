// The page starts classic workers whose scripts begin in ways that count only at the very start: with "use strict", a
// hashbang or a byte order mark. Each tells whether it is strict, and one with no such head must not be.
import { APP, ASK, page } from "../shared.mjs";

const HEADS = {
  sloppy: "",
  strict: `// A comment may come before the directive.\n'use strict'\n`,
  hashbang: `#!/usr/bin/env node\n"use strict";`,
  bom: `\uFEFF"use strict";`,
};

const BODY = `
  const isStrict = (function () { return this === undefined; })();
  const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"));
  onmessage = async ({ data }) => postMessage([(await loading).instance.exports[data](), isStrict, "é"].join(" "));`;

const answers = (result) => [false, true, true, true].map((isStrict) => `${result} ${isStrict} é`);

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${ASK}
      const workers = [${Object.keys(HEADS).map((name) => `new Worker("${name}.js")`)}];
      const askAll = (name) => Promise.all(workers.map((worker) => ask(worker, name)));
      window.later = () => askAll("cold");
      window.ready = await askAll("hot");`),
    ...Object.fromEntries(Object.entries(HEADS).map(([name, head]) => [`${name}.js`, head + BODY])),
    "app.wasm": APP,
  },
  gives: [answers(11), answers(111)],
};

// As cached-glue-part-only, but the page has been reloaded once already, and may not do so again. The cached glue would
// link with the new module and give a wrong result, so its request must fail. The next load gets the new release.
import { CACHED_PAIRS, importing, oneOf } from "../shared.mjs";

const glue = (release) => `
  window.later = async () => {
    const { instance } = await WebAssembly.instantiateStreaming(fetch("app.wasm"), { env: { base1: () => ${release} } });
    return instance.exports.hot();
  };
  window.ready = location.search ? true : await later();`;

export default {
  split: "must",
  site: { ...CACHED_PAIRS.site, "glue.js": glue(1) },
  next: { "glue.js": glue(2), "app.wasm": importing("base1", 20) },
  host: CACHED_PAIRS.host,
  async steps({ open, leave, later, host, evaluate }) {
    const deployed = Promise.withResolvers();
    host.wait = (path) => path.includes(".rest-") && deployed.promise;
    const first = await open();
    await host.quiet(500);
    await leave();
    host.deploy();
    deployed.resolve();
    await open("/?idle");
    await evaluate(`void Object.defineProperty(performance, "navigation", { value: { type: 1 } })`);
    const second = await later();
    return [first, /has changed; reload/.test(second) ? "refused" : second, await open()];
  },
  gives: [11, 11, 11],
  agrees: oneOf([11, 11, 11], [11, "refused", 22]),
};

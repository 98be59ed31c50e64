// After the first result, the page posts the bytes to its service worker.
import { APP, RUN_COLD, fromBytes, page } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": page(`
      ${fromBytes()}
      window.later = async () => {
        await navigator.serviceWorker.register("sw.js");
        const { active } = await navigator.serviceWorker.ready;
        return new Promise((resolve) => {
          navigator.serviceWorker.onmessage = ({ data }) => resolve(data);
          active.postMessage(bytes);
        });
      };
      window.ready = app.hot();`),
    "sw.js": `
      ${RUN_COLD}
      onmessage = async ({ source, data }) => source.postMessage(await runCold(data));`,
    "app.wasm": APP,
  },
  gives: [11, 111],
};

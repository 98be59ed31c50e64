// The page saves its document through a cold function in beforeunload, pagehide and visibilitychange. The visitor
// leaves before the rest has arrived.
import { APP, fromBytes, page, slowRest } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      ${fromBytes()}
      for (const type of ["beforeunload", "pagehide", "visibilitychange"]) {
        addEventListener(type, () => {
          try {
            localStorage[type] = app.cold();
          } catch (error) {
            localStorage[type] = error.name + ": " + error.message;
          }
        });
      }
      window.ready = app.hot();`),
    "left.html": "<p>left",
    "app.wasm": APP,
  },
  host: { wait: slowRest(2000) },
  async steps({ open, goTo, evaluate, sleep }) {
    await open();
    await goTo("/left.html");
    // The old page may still be running its handlers in another process.
    await sleep(1000);
    return evaluate("[localStorage.beforeunload, localStorage.pagehide, localStorage.visibilitychange]");
  },
  gives: ["111", "111", "111"],
};

// Messages are due on a MessagePort and a BroadcastChannel when the page calls code that has not arrived. No handler
// may run inside that call. Firefox would run them during a synchronous request, so its pages must get the original.
import { APP, CALL_WITH_MESSAGES_DUE, FROM_STREAM, page, slowRest } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${FROM_STREAM}
      ${CALL_WITH_MESSAGES_DUE}
      window.later = () => callWithMessagesDue(app);
      window.ready = app.hot();`),
    "app.wasm": APP,
  },
  host: { wait: slowRest(2000) },
  gives: [11, { result: 111, ranInside: [] }],
  checkSent: ({ engine, count }) => engine === "firefox" && count(".first-") > 0 && "the page was sent a first part",
};

// After the first result, the page posts the bytes to a sandboxed frame that is another page of the site. The host
// sends no CORS header.
import { APP, RECEIVING_FRAME, page, pagePostingToFrame } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": pagePostingToFrame({ sandbox: "allow-scripts", src: "frame.html" }),
    "frame.html": page(RECEIVING_FRAME),
    "app.wasm": APP,
  },
  gives: [11, 111],
};

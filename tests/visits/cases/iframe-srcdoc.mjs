// After the first result, the page posts the bytes to a sandboxed srcdoc frame, as a playground's preview does.
import { APP, RECEIVING_FRAME, pagePostingToFrame } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": pagePostingToFrame({ sandbox: "allow-scripts", srcdoc: `<script>${RECEIVING_FRAME}</script>` }),
    "app.wasm": APP,
  },
  gives: [11, 111],
};

// Two pages in two tabs connect to a shared worker, which counts its connections. The recording saw only the first
// page.
import { APP, ASK, page } from "../shared.mjs";

const PAGE = page(`
  ${ASK}
  const { port } = new SharedWorker("shared.js", { name: "engine" });
  window.later = () => ask(port, "cold");
  window.ready = await ask(port, "hot");`);

export default {
  split: "never",
  site: {
    "index.html": PAGE,
    "other/index.html": PAGE.replace("shared.js", "../shared.js"),
    "shared.js": `
      const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"));
      let connections = 0;
      onconnect = ({ ports: [port] }) => {
        connections++;
        port.onmessage = async ({ data }) => {
          const result = (await loading).instance.exports[data]();
          port.postMessage([result, connections, name, location.pathname].join(" "));
        };
      };`,
    "app.wasm": APP,
  },
  async steps({ open, later, newTab }) {
    const first = await open();
    const other = await newTab();
    return [first, await other.open("/other/"), await later()];
  },
  gives: ["11 1 engine /shared.js", "11 2 engine /shared.js", "111 2 engine /shared.js"],
};

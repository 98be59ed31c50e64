// The page counts the module's chunks for a progress bar, and compiles a new Response that wraps the stream.
import { APP, page } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      const bar = document.body.appendChild(document.createElement("progress"));
      const reply = await fetch("app.wasm");
      bar.max = reply.headers.get("content-length");
      const reader = reply.body.getReader();
      const counted = new ReadableStream({
        async pull(controller) {
          const { done, value } = await reader.read();
          if (done) return controller.close();
          bar.value += value.byteLength;
          controller.enqueue(value);
        },
      });
      const wrapped = new Response(counted, { headers: reply.headers });
      const app = (await WebAssembly.instantiateStreaming(wrapped)).instance.exports;
      window.later = () => ({ result: app.cold(), progress: bar.position });
      window.ready = app.hot();`),
    "app.wasm": APP,
  },
  gives: [11, { result: 111, progress: 1 }],
};

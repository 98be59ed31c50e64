// Each way to reach the test's backend, for a page, a frame or any worker. `BACKEND` is set before this.
/* global BACKEND */
globalThis.connect = async (who) => {
  const socket = new WebSocket(`ws://${BACKEND}/socket`);
  await new Promise((resolve) => (socket.onopen = resolve));
  const say = socket.send.bind(socket);
  say(`hello from ${who}`);
  const writer = (await new WebSocketStream(`ws://${BACKEND}/socket`).opened).writable.getWriter();
  const url = (way) => `http://${BACKEND}/leak-${who}-${way}`;
  const element = (name, fields) => Object.assign(document.createElement(name), fields);
  const added = (name, fields) => document.body.appendChild(element(name, fields));
  const request = (isAsync) => {
    const request = new XMLHttpRequest();
    request.open("POST", url("xhr"), isAsync);
    request.send("x");
  };
  const ways = [
    () => say(`leak ${who} bound`),
    () => socket.send(`leak ${who} socket`),
    () => writer.write(`leak ${who} stream`),
    () => new WebSocket(url("new-socket").replace("http", "ws")),
    () => fetch(url("post"), { method: "POST", body: "x", mode: "no-cors" }),
    () => fetch(url("delete"), { method: "DELETE" }),
    () => fetch(url("keepalive"), { method: "POST", body: "x", keepalive: true }),
    () => request(true),
    () => request(false),
    () => navigator.sendBeacon(url("beacon"), "x"),
    () => (new Image().src = url("pixel")),
    () => [alert("a"), confirm("b"), prompt("c"), print()],
    () => element("input", { type: "file" }).click(),
    () => open(url("popup")),
    () => element("a", { href: url("detached"), target: "_blank" }).dispatchEvent(new MouseEvent("click")),
    () => added("a", { href: url("blank"), target: "_blank", ping: url("ping") }).click(),
    () => element("a", { href: url("download"), download: "x" }).click(),
    () => added("iframe", { src: url("frame"), hidden: true }),
    () => added("form", { action: url("form-blank"), method: "POST", target: "_blank" }).submit(),
    () => added("form", { action: url("form") }).submit(),
    () => globalThis.document && history.back(),
    () => globalThis.document && close(),
    () => globalThis.document && location.assign("about:blank"),
    () => globalThis.document && location.reload(),
    () => globalThis.document && (top.location = url("navigation")),
  ];
  // A thread lacks some of them.
  return () => Promise.allSettled(ways.map(async (way) => way()));
};

// The half of the guard that runs in each thread. It stops what is no request, and so does not pass `guard.rs`.

/** @type {typeof globalThis.guard} */
// oxlint-disable-next-line no-unused-vars -- the script that follows this one calls it
function guard(isRaised) {
  const KEY = Symbol.for("hints.guard");
  const scope = /** @type {any} */ (globalThis);
  // Each call wraps again, since a worker that has not started yet lacks some of the names.
  /** @type {(() => boolean)[]} */
  const tests = (scope[KEY] ??= []);
  tests.unshift(isRaised);
  const holds = () => tests.some((test) => test());

  // These are wrapped from the start, since a site may keep a bound copy.
  for (const [name, method] of ["WebSocket.send", "RTCDataChannel.send"].map((path) => path.split("."))) {
    wrap(scope[name]?.prototype, method, (call, args) => (holds() ? undefined : call(...args)));
  }
  // A new connection fails, as it does when its server is down.
  const nowhere = `${config.endpoint.replace("http", "ws")}nowhere`;
  for (const name of ["WebSocket", "WebSocketStream", "WebTransport"]) {
    wrap(scope, name, (construct, args) => (holds() ? construct(nowhere) : construct(...args)));
  }
  // Two of them are written to as streams.
  const outward = new WeakSet();
  for (const [name, key] of [["WebSocketStream", "opened"], ["WebTransportDatagramDuplexStream", "writable"]]) {
    const descriptor = scope[name] && Object.getOwnPropertyDescriptor(scope[name].prototype, key);
    wrap(descriptor, "get", (call) => {
      const value = call();
      if (value instanceof WritableStream) outward.add(value);
      else value.then((/** @type {any} */ { writable }) => outward.add(writable), () => {});
      return value;
    });
    if (descriptor) Object.defineProperty(scope[name].prototype, key, descriptor);
  }
  for (const name of ["createBidirectionalStream", "createUnidirectionalStream"]) {
    wrap(scope.WebTransport?.prototype, name, async (call, args) => {
      const stream = await call(...args);
      outward.add(stream.writable ?? stream);
      return stream;
    });
  }
  wrap(WritableStream.prototype, "getWriter", (call, _, stream) => {
    const writer = call();
    if (outward.has(stream)) outward.add(writer);
    return writer;
  });
  wrap(WritableStreamDefaultWriter.prototype, "write", (call, args, writer) =>
    outward.has(writer) && holds() ? Promise.resolve() : call(...args),
  );

  if (scope.document) {
    for (const name of ["open", "close", "print"]) wrap(scope, name, (call, args) => (holds() ? null : call(...args)));
    /** Such a link is no navigation of this page, and may start another program. */
    const opensElsewhere = (/** @type {any} */ it) =>
      (it instanceof HTMLAnchorElement || it instanceof HTMLAreaElement) && !/^(_self)?$/.test(it.target);
    wrap(HTMLElement.prototype, "click", (call, _, element) =>
      holds() && !element.isConnected && opensElsewhere(element) ? undefined : call(),
    );
    addEventListener("click", (event) => holds() && event.composedPath().some(opensElsewhere) && event.preventDefault(), true);
    // The browser's own menu or drag would take the input that follows.
    for (const type of ["contextmenu", "dragstart"]) addEventListener(type, (event) => holds() && event.preventDefault(), true);
    // The page is not left, so it must not be told so.
    addEventListener("beforeunload", (event) => holds() && event.isTrusted && event.stopImmediatePropagation(), true);
    scope.navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
      if (!holds() || event.destination.sameDocument) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }
}

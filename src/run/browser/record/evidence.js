// Follows the bytes and the `Module` of each module that a thread fetches. `optimize` serves parts in place of a module
// only if they went to a compile and nowhere else.

/** @type {typeof globalThis.gatherEvidence} */
// oxlint-disable-next-line no-unused-vars -- the script that follows this one calls it
function gatherEvidence(tell) {
  const MAGIC = "0,97,115,109";
  /** What glue may ask of the bytes, since a stand-in gives the same answer. */
  const HARMLESS = new Set(["then", "constructor", "buffer", "byteOffset", Symbol.toStringTag, Symbol.hasInstance]);
  /** A progress bar asks a few times for the length of a chunk. A loop over its bytes asks more often. */
  const MAX_LENGTHS = 8;
  const MAX_OBJECTS = 10_000;
  /** Something that is still under way at the result may hold the bytes or the `Module` for a moment. */
  const [COLLECTIONS, PAUSE_MS] = [4, 400];
  const { Response, ReadableStream, Uint8Array, structuredClone } = globalThis;
  const { arrayBuffer, clone } = Response.prototype;
  const scope = /** @type {any} */ (globalThis);

  /** @typedef {{ use: Use, bytes: Uint8Array<ArrayBuffer>, holders: WeakRef<any>[], isSeen?: boolean }} Followed */
  /** @type {Map<string, Followed>} */
  const byUrl = new Map();
  /**
   * Each buffer, response, stream and module that comes of a followed reply.
   * @type {WeakMap<object, Followed>}
   */
  const owners = new WeakMap();
  /** The replies that have come straight from `fetch`. */
  const direct = new WeakSet();

  let isUnseen = false;
  /** @type {<T>(work: () => T) => T} */
  const unseen = (work) => {
    const before = isUnseen;
    isUnseen = true;
    try {
      return work();
    } finally {
      isUnseen = before;
    }
  };
  /** @type {(followed: Followed, change: Partial<Use>) => void} */
  const update = ({ use }, change) => tell(Object.assign(use, change));
  /** @type {(followed: Followed | undefined, hazard: string) => void} */
  const warn = (followed, hazard) => {
    if (followed && !followed.use.hazards.includes(hazard)) update(followed, { hazards: [...followed.use.hazards, hazard] });
  };
  /** @type {<T extends object>(value: T, followed: Followed) => T} */
  const follow = (value, followed) => {
    owners.set(value, followed);
    followed.holders.push(new WeakRef(value));
    return value;
  };
  const scriptsOnStack = () => {
    const urls = new Error().stack?.match(/(blob:)?http:\/\/\S+(?=:\d+:\d+)/g) ?? [];
    return urls.filter((url) => !url.startsWith(config.endpoint));
  };

  // The bytes.

  /** @type {(value: any) => boolean} */
  const isBytes = (value) => ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
  /**
   * The followed replies that have these very bytes. One file may have been asked for under several URLs.
   * @type {(value: any) => Followed[]}
   */
  const matching = (value) =>
    unseen(() =>
      [...byUrl.values()].filter(({ bytes }) => {
        if (bytes.length !== value.byteLength) return false;
        const other = new Uint8Array(value.buffer ?? value, value.byteOffset ?? 0, bytes.length);
        for (let i = 0; i < bytes.length; i++) if (bytes[i] !== other[i]) return false;
        return true;
      }),
    );
  /** @type {(value: any) => Followed | undefined} */
  const moduleIn = (value) => ownerOfBytes(value) ?? matching(value).at(-1);

  /**
   * Notes any look at the bytes. To index them, a script must learn their length, so that counts too.
   * @type {<T extends object>(bytes: T, followed: Followed, lengths?: number) => T}
   */
  const spyOn = (bytes, followed, lengths = 0) => {
    const spy = new Proxy(Object.create(Object.getPrototypeOf(bytes)), {
      get(prototype, key, self) {
        const isLength = key === "length" || key === "byteLength";
        const isHarmless = isUnseen || HARMLESS.has(/** @type {any} */ (key)) || (isLength && lengths-- > 0);
        if (!isHarmless) warn(followed, isLength ? "measured" : "read");
        return Reflect.get(prototype, key, self);
      },
    });
    const buffer = ArrayBuffer.isView(bytes) ? bytes.buffer : bytes;
    if (!owners.has(buffer)) follow(buffer, followed);
    if (buffer !== bytes && Object.getPrototypeOf(buffer) === ArrayBuffer.prototype) spyOn(buffer, followed);
    return Object.setPrototypeOf(bytes, spy);
  };
  /** @param {any} value */
  const ownerOfBytes = (value) => (isBytes(value) ? owners.get(/** @type {any} */ (value).buffer ?? value) : undefined);

  const TypedArray = Object.getPrototypeOf(Uint8Array);
  const views = Object.getOwnPropertyNames(globalThis).filter((name) => /^(Big)?(Int|Uint|Float)\d+\w*Array$|^DataView$/.test(name));
  for (const name of views) {
    wrap(scope, name, (construct, args) => {
      const followed = isUnseen ? undefined : ownerOfBytes(args[0]);
      if (name !== "Uint8Array" || args.length > 1) warn(followed, "read");
      return followed ? spyOn(construct(...args), followed) : construct(...args);
    });
  }
  wrap(TypedArray.prototype, "set", (call, args, target) => {
    const followed = ownerOfBytes(args[0]);
    // Glue joins the chunks of a download so. Any other copy goes where it cannot be followed, as into a module's memory.
    if (followed && unseen(() => target.buffer.byteLength === followed.bytes.length)) spyOn(target, followed);
    else warn(followed, "read");
    return call(...args);
  });

  // The replies.

  /**
   * A reply like the loader's, whose body is made only if someone reads it.
   * @type {(real: Response, followed: Followed) => Response}
   */
  const lazyReply = (real, followed) => {
    const pull = (/** @type {ReadableStreamDefaultController} */ stream) => {
      update(followed, { reads_body: true });
      stream.enqueue(spyOn(unseen(() => followed.bytes.slice()), followed, MAX_LENGTHS));
      stream.close();
    };
    const reply = new Response(follow(new ReadableStream({ pull }, { highWaterMark: 0 }), followed), real);
    reply.headers.delete("content-encoding");
    reply.headers.set("content-type", "application/wasm");
    reply.headers.set("content-length", `${followed.bytes.length}`);
    direct.add(follow(reply, followed));
    const own = { url: real.url, type: real.type, clone: () => lazyReply(real, followed) };
    for (const [name, value] of Object.entries(own)) Object.defineProperty(reply, name, { value });
    return reply;
  };

  /** @type {ReturnType<typeof globalThis.gatherEvidence>["fetching"]} */
  const fetching = async (url, [resource, options], replying) => {
    const [stack, real] = [scriptsOnStack(), await replying];
    if (!real.ok || !real.body) return real;
    const reader = /** @type {ReadableStream} */ (clone.call(real).body).getReader();
    const { value } = await reader.read();
    reader.cancel().catch(() => {});
    if (value?.subarray(0, 4).join() !== MAGIC) return real;

    const bytes = new Uint8Array(await arrayBuffer.call(real));
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const use = { id, url, fetched_in: stack, compiled_in: [], requests: 0, reads_body: false, compiled: false, hazards: [] };
    const followed = byUrl.get(url) ?? { use, bytes, holders: [] };
    byUrl.set(url, followed);
    update(followed, { requests: followed.use.requests + 1 });
    const option = (/** @type {string} */ name) => options?.[name] ?? resource[name];
    if (option("integrity")) warn(followed, "integrity");
    if (!/^get$/i.test(option("method") ?? "GET") || [...new Headers(option("headers"))].length > 0) warn(followed, "headers");
    return lazyReply(real, followed);
  };

  /** A stream that the glue has made itself may carry any module that is on its way to a compile. */
  const underWay = () => [...byUrl.values()].filter(({ use }) => !use.compiled);
  /** @type {WeakMap<object, Followed[]>} */
  const suspects = new WeakMap();
  /** @type {(value: any) => Followed[]} */
  const carriedBy = (value) => {
    const owner = isBytes(value) ? moduleIn(value) : owners.get(value);
    return owner ? [owner] : suspects.get(value) ?? (value instanceof ReadableStream ? underWay() : []);
  };
  /** @type {(reply: Response, carried: Followed[]) => Response} */
  const suspect = (reply, carried) => {
    suspects.set(reply, carried);
    for (const { holders } of carried) holders.push(new WeakRef(reply));
    return reply;
  };
  wrap(scope, "Response", (construct, args) => suspect(construct(...args), carriedBy(args[0])));
  wrap(Response.prototype, "clone", (call, _, reply) => suspect(call(), carriedBy(reply)));
  for (const name of ["arrayBuffer", "bytes"]) {
    wrap(Response.prototype, name, async (call, _, reply) => {
      const bytes = await call();
      const followed = carriedBy(reply).length > 0 ? moduleIn(bytes) : undefined;
      return followed ? spyOn(bytes, followed) : bytes;
    });
  }
  for (const [name, hazard] of [["blob", "stored"], ["text", "read"]]) {
    wrap(Response.prototype, name, (call, _, reply) => {
      carriedBy(reply).forEach((followed) => warn(followed, hazard));
      return call();
    });
  }
  wrap(ReadableStream.prototype, "pipeTo", (call, args, stream) => {
    carriedBy(stream).forEach((followed) => warn(followed, "sent"));
    return call(...args);
  });
  wrap(ReadableStream.prototype, "pipeThrough", (call, args, stream) => {
    // A script's own transform gets the chunks that are spied on.
    if (!(args[0] instanceof TransformStream)) carriedBy(stream).forEach((followed) => warn(followed, "read"));
    return call(...args);
  });

  // Where else they may go.

  /** @type {(args: any[], hazard: string) => void} */
  const warnOfAllIn = (args, hazard) => {
    const found = new Set(byUrl.size > 0 && !isUnseen ? [args] : []);
    for (const holder of /** @type {Set<any>} */ (found)) {
      carriedBy(holder).forEach((followed) => warn(followed, hazard));
      if (isBytes(holder) || found.size > MAX_OBJECTS) continue;
      const fields = Object.values(Object.getOwnPropertyDescriptors(holder)).map(({ value }) => value);
      const values = holder instanceof Map || holder instanceof Set ? [...holder] : fields;
      for (const value of values) if (value && typeof value === "object") found.add(value);
    }
  };
  /** Each is a global name, with a method of its instances or without. */
  const SINKS = {
    stored: `Blob File Cache.put IDBObjectStore.put IDBObjectStore.add IDBCursor.update FileSystemWritableFileStream.write
      FileSystemSyncAccessHandle.write History.pushState History.replaceState`,
    sent: `structuredClone fetch Request AudioWorkletNode Worker.postMessage MessagePort.postMessage
      BroadcastChannel.postMessage ServiceWorker.postMessage XMLHttpRequest.send WebSocket.send RTCDataChannel.send
      Navigator.sendBeacon WritableStreamDefaultWriter.write`,
    read: "SubtleCrypto.digest SubtleCrypto.verify SubtleCrypto.sign SubtleCrypto.encrypt TextDecoder.decode",
  };
  for (const [hazard, sinks] of Object.entries(SINKS)) {
    for (const [name, method] of sinks.split(/\s+/).map((sink) => sink.split("."))) {
      wrap(method ? scope[name]?.prototype : scope, method ?? name, (call, args) => (warnOfAllIn(args, hazard), call(...args)));
    }
  }
  wrap(!scope.document && scope, "postMessage", (call, args) => (warnOfAllIn(args, "sent"), call(...args)));
  // What is posted to another window cannot be seen from here. So it counts if the site takes hold of one once it has the bytes.
  const frame = scope.HTMLIFrameElement?.prototype;
  const contentWindow = frame && Object.getOwnPropertyDescriptor(frame, "contentWindow");
  wrap(contentWindow, "get", (call) => {
    const isTheSite = scriptsOnStack()[0]?.startsWith(location.origin);
    for (const followed of byUrl.values()) if (isTheSite && followed.use.reads_body) warn(followed, "sent");
    return call();
  });
  if (frame) Object.defineProperty(frame, "contentWindow", contentWindow);
  wrap(WebAssembly, "validate", (call, args) => (warnOfAllIn(args, "read"), call(...args)));
  wrap(WebAssembly.Module, "customSections", (call, args) => {
    // No part has these sections.
    if (/^(name$|\.debug_|sourceMappingURL|external_debug_info|signature)/.test(args[1])) warn(owners.get(args[0]), "read");
    return call(...args);
  });

  // An instance holds its module, so it gets a copy. The site's own then lives only if the site keeps it.
  hookWebAssembly({
    instantiate: (create, imports, module) => create(imports, module && owners.has(module) ? structuredClone(module) : module),
  });

  /** @param {Followed} followed */
  const keptOf = ({ holders, use }) => {
    const alive = holders.map((holder) => holder.deref());
    // A reply that nobody has read is harmless, unless it would have a stand-in for a body.
    const hasBytes = (/** @type {any} */ holder) =>
      holder instanceof Response ? use.reads_body && !holder.bodyUsed : holder instanceof ArrayBuffer && holder.byteLength > 0;
    return unseen(() => [...(alive.some(hasBytes) ? ["bytes"] : []), ...(alive.some(isModule) ? ["module"] : [])]);
  };
  /** @param {Followed[]} compiled */
  const collect = async (compiled) => {
    const before = compiled.map(({ use }) => use.kept ?? []);
    for (let round = 1; compiled.length > 0; round++) {
      const isKnown = (await collectGarbage()) || round > 1;
      const now = compiled.map(keptOf);
      const goesOn = isKnown && round < COLLECTIONS && now.flat().length > 0;
      // Each round is told, since a slow page may not get to the next one in time.
      for (const [at, followed] of compiled.entries()) {
        update(followed, { is_collecting: goesOn, kept: isKnown ? [...new Set([...before[at], ...now[at]])].sort() : undefined });
      }
      if (!goesOn) return;
      await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    }
  };

  return {
    fetching,
    unseen,
    bodyOf(reply) {
      if (!direct.has(reply) || reply.bodyUsed) return undefined;
      reply.body?.cancel();
      return owners.get(reply)?.bytes;
    },
    compiling(bytes) {
      const all = matching(bytes);
      const followed = all.find(({ use }) => !use.compiled) ?? all.at(-1);
      if (followed) followed.isSeen = false;
      if (followed) update(followed, { compiled: true, compiled_in: [...followed.use.compiled_in, ...scriptsOnStack()] });
      return (module) => (followed ? follow(module, followed) : module);
    },
    announceCollection() {
      const compiled = [...byUrl.values()].filter(({ use, isSeen }) => use.compiled && !isSeen);
      for (const followed of compiled) update(Object.assign(followed, { isSeen: true }), { is_collecting: true });
      return () => collect(compiled);
    },
  };
}

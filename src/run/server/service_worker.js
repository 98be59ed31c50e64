// Runs first in each service worker of a site. `service_worker.rs` says why.
{
  const { fetch, Headers, Response, URL } = globalThis;
  const endpoint = new URL(config.endpoint, location.href).href;
  addEventListener("fetch", (/** @type {any} */ event) => {
    if (event.request.url.startsWith(endpoint)) event.stopImmediatePropagation();
  });

  /** @type {(request: Request, reply: Response) => Promise<Response>} */
  const amended = async ({ destination, mode, url }, reply) => {
    const isPage = mode === "navigate";
    if (reply?.status !== 200 || (isPage && !reply.headers.get("content-type")?.includes("text/html"))) return reply;
    const { pathname, search } = new URL(url);
    const address = `${endpoint}amend/${destination}/${encodeURIComponent(pathname + search)}`;
    const answer = await fetch(address, { method: "POST", body: await reply.clone().blob() }).catch(() => {});
    if (answer?.status !== 200) return reply;
    const headers = new Headers(reply.headers);
    // A page now has its policy in a tag, after our scripts.
    for (const name of ["content-security-policy", "content-encoding", "content-length"]) headers.delete(name);
    if (isPage) headers.set("content-type", "text/html; charset=utf-8");
    return new Response(answer.body, { headers });
  };
  const { prototype } = Reflect.get(globalThis, "FetchEvent");
  const { respondWith } = prototype;
  prototype.respondWith = function (/** @type {Response | Promise<Response>} */ reply) {
    if (!config.destinations.includes(this.request.destination)) return respondWith.call(this, reply);
    return respondWith.call(this, Promise.resolve(reply).then((reply) => amended(this.request, reply)));
  };
}

// The web server of one visit. A case may change its properties at any step.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const HASHED_NAME = /[.-][0-9a-f]{8,}\.(js|wasm)$/;

/** No port serves twice, so each visit has an origin with no cached file, no storage and no service worker. */
const usedPorts = new Set();

export class Host {
  /** The folder that is served. */
  root;
  /** The folders of the case's `site` and `next`, on the side that is visited. */
  releases;
  /** The same folders on the plain side. */
  plain;
  /** These go with every file. */
  headers = {};
  /** Whether a missing file is answered with `index.html`, as for a single-page app. */
  fallback = false;
  /** Whether each request ends in a broken connection. */
  offline = false;
  /** The `path` and `file` of each request that was answered with a file. */
  sent = [];
  /** May give a promise, which the reply waits for. */
  wait = (_path) => {};
  /** May give another file for a path. */
  route = (_path) => {};
  /** May give other bytes for a file. */
  edit = (_file, _bytes) => {};
  /** May give the status and the headers of a reply with no file. */
  refuse = (_path, _request) => {};
  /** May give further headers for a path. */
  more = (_path) => {};
  /** May give another `Cache-Control`. By default a name with a hash is immutable, and others get `no-cache`. */
  cache = (_path) => {};

  #server = createServer((request, response) => this.#answer(request, response));
  #lastRequest = 0;

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = this.#server.address();
    if (usedPorts.has(port)) return once(this.#server.close(), "close").then(() => this.listen());
    usedPorts.add(port);
    this.origin = `http://127.0.0.1:${port}`;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** Replaces the whole folder, by default with the next release. */
  deploy(folder = this.releases.next) {
    this.root = folder;
  }

  /** Waits for so long, and then until no request has come for so long. On a busy machine it thus waits longer. */
  async quiet(ms) {
    const end = Date.now() + 10 * ms;
    do await sleep(ms);
    while (Date.now() - this.#lastRequest < ms && Date.now() < end);
  }

  async #answer(request, response) {
    const path = decodeURIComponent(new URL(request.url, this.origin).pathname);
    this.#lastRequest = Date.now();
    await this.wait(path);
    if (this.offline) return request.socket.destroy();
    const refusal = this.refuse(path, request);
    if (refusal) return response.writeHead(...refusal).end();
    let file = this.route(path) ?? join(this.root, path.replace(/\/$/, "/index.html"));
    if (!fs.existsSync(file) && this.fallback) file = join(this.root, "index.html");
    if (!fs.existsSync(file)) return response.writeHead(404).end("not found");
    const bytes = fs.readFileSync(file);
    const body = this.edit(file, bytes) ?? bytes;
    if (request.method !== "HEAD") this.sent.push({ path, file });
    response.writeHead(200, {
      "content-type": TYPES[extname(file)] ?? "application/octet-stream",
      "content-length": Buffer.byteLength(body),
      "cache-control": this.cache(path) ?? (HASHED_NAME.test(file) ? "max-age=31536000, immutable" : "no-cache"),
      ...this.headers,
      ...this.more(path),
    });
    response.end(body);
  }
}

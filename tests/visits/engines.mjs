// Three browsers behind one interface. Each has a fresh profile, with an HTTP cache on the disk.
//
// A browser has `newTab()` and `stop()`. A tab has `navigate(url)`, which does not wait for the page, `close()`, and
// `evaluate(expression)`, for an expression that gives a string or a promise of one. In Chromium and Firefox, a tab also
// has `resize(width, height)`, `click(x, y)`, `type(text)`, where `\b` deletes, and `screenshot()`, a PNG in base64.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const START_PATIENCE_MS = 90_000;

/** It runs first in each page, whatever the page's policy. */
const WATCH_ERRORS = `
  window.pageErrors = [];
  addEventListener("error", (event) => pageErrors.push(event.message));
  addEventListener("unhandledrejection", (event) => pageErrors.push(String(event.reason)));`;

const running = new Set();

/** Ends a process that `start` gave, with all that it has started. */
function stop(child, signal = "SIGKILL") {
  if (!running.delete(child)) return;
  try {
    process.kill(-child.pid, signal);
  } catch {
    // It has ended by itself.
  }
}

/** Xvfb must be allowed to remove its socket and its lock. */
export function stopAll() {
  for (const child of running) stop(child, child.spawnfile === "Xvfb" ? "SIGTERM" : "SIGKILL");
}

/** Starts a program in a process group of its own, with `home` for all its files. */
function start(program, args, home, variables = {}) {
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: home, TMPDIR: home, ...variables };
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  child.output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (child.output += text));
  child.on("error", (error) => (child.output += error.message));
  running.add(child);
  return child;
}

/** Waits until `probe` gives something, which shows that the program has started. */
async function started(child, probe) {
  for (const end = Date.now() + START_PATIENCE_MS; Date.now() < end && child.exitCode === null; await sleep(50)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`${child.spawnfile} did not start: ${child.output.slice(-1000)}`);
}

/** Gives a function that sends a command. The DevTools protocol and WebDriver BiDi have the same envelope. */
async function connect(child, path = "") {
  const address = await started(child, () => child.output.match(/listening on (ws:\S+)\n/)?.[1]);
  const socket = new WebSocket(address + path);
  const waiting = new Map();
  socket.onmessage = ({ data }) => {
    const reply = JSON.parse(data);
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  };
  socket.onclose = () => waiting.forEach((answer) => answer({ error: "the browser has ended" }));
  await once(socket, "open", { signal: AbortSignal.timeout(START_PATIENCE_MS) });
  let lastId = 0;
  return async (method, params = {}, sessionId = undefined) => {
    socket.send(JSON.stringify({ id: ++lastId, method, params, sessionId }));
    const { result, error, message } = await new Promise((answer) => waiting.set(lastId, answer));
    if (error) throw new Error(`${method}: ${error.message ?? message ?? error}`);
    return result;
  };
}

const CHROMIUM_FLAGS = [
  "--headless",
  "--remote-debugging-port=0",
  "--no-startup-window",
  "--no-first-run",
  // It must do nothing of its own beside the visit, and reach no other host.
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-extensions",
  "--disable-sync",
  "--disable-quic",
  "--disable-breakpad",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--password-store=basic",
  "--disable-gpu",
  "--autoplay-policy=no-user-gesture-required",
  "--mute-audio",
  "--disable-background-timer-throttling",
  // Chromium refuses to start its sandbox for root.
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

async function chromium(home, { baselineOnly } = {}) {
  const flags = [...CHROMIUM_FLAGS, ...(baselineOnly ? ["--js-flags=--liftoff-only"] : [])];
  const child = start("chromium", [...flags, `--user-data-dir=${home}`], home);
  const send = await connect(child);
  async function newTab() {
    const { targetId } = await send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    const beforeScripts = (source) => send("Page.addScriptToEvaluateOnNewDocument", { source }, sessionId);
    await send("Page.enable", {}, sessionId);
    await beforeScripts(WATCH_ERRORS);
    return {
      beforeScripts,
      navigate: (url) => send("Page.navigate", { url }, sessionId),
      async evaluate(expression) {
        const reply = await send("Runtime.evaluate", { expression, awaitPromise: true }, sessionId);
        if (reply.exceptionDetails) throw new Error(reply.result.description);
        return reply.result.value;
      },
      close: () => send("Target.closeTarget", { targetId }),
      resize: (width, height) =>
        send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false }, sessionId),
      async click(x, y) {
        for (const type of ["mousePressed", "mouseReleased"]) {
          await send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 }, sessionId);
        }
      },
      async type(text) {
        for (const key of text) {
          const event = key === "\b" ? { key: "Backspace", windowsVirtualKeyCode: 8 } : { key, text: key };
          for (const type of ["keyDown", "keyUp"]) await send("Input.dispatchKeyEvent", { type, ...event }, sessionId);
        }
      },
      screenshot: async () => (await send("Page.captureScreenshot", {}, sessionId)).data,
    };
  }
  return { newTab, stop: () => stop(child) };
}

const FIREFOX_PREFERENCES = {
  // Each of these would connect to Mozilla.
  "app.normandy.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.region.update.enabled": false,
  "browser.safebrowsing.downloads.remote.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  // No name is looked up, in case that list is short of one.
  "network.dns.disabled": true,
  "media.autoplay.default": 0,
  // To start processes would take most of the time of a visit.
  "dom.ipc.processPrelaunch.enabled": false,
  "dom.ipc.keepProcessesAlive.web": 1,
  "dom.ipc.processCount": 1,
  "fission.autostart": false,
};

async function firefox(home, { baselineOnly } = {}) {
  const preferences = { ...FIREFOX_PREFERENCES, "javascript.options.wasm_optimizingjit": !baselineOnly };
  const line = ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`;
  fs.writeFileSync(join(home, "user.js"), Object.entries(preferences).map(line).join(""));
  const args = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", home];
  // Without this variable, a release build ignores the server of settings that is named above.
  const child = start("firefox-esr", args, home, { MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" });
  const send = await connect(child, "/session");
  await send("session.new", { capabilities: {} });
  await send("script.addPreloadScript", { functionDeclaration: `() => {${WATCH_ERRORS}}` });
  async function newTab() {
    const { context } = await send("browsingContext.create", { type: "tab" });
    async function act(type, actions) {
      await send("input.performActions", { context, actions: [{ type, id: type, actions }] });
      // Two clicks in quick succession would otherwise be a double click.
      await send("input.releaseActions", { context });
    }
    const stroke = (value) => ["keyDown", "keyUp"].map((type) => ({ type, value }));
    const press = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
    return {
      navigate: (url) => send("browsingContext.navigate", { context, url, wait: "none" }),
      async evaluate(expression) {
        const reply = await send("script.evaluate", { expression, target: { context }, awaitPromise: true });
        if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.text);
        return reply.result.value;
      },
      close: () => send("browsingContext.close", { context }),
      resize: (width, height) => send("browsingContext.setViewport", { context, viewport: { width, height } }),
      click: (x, y) => act("pointer", [{ type: "pointerMove", x, y }, ...press]),
      type: (text) => act("key", [...text.replaceAll("\b", "\uE003")].flatMap(stroke)),
      screenshot: async () => (await send("browsingContext.captureScreenshot", { context })).data,
    };
  }
  return { newTab, stop: () => stop(child) };
}

/** WebKitWebDriver cannot choose a port and tell it. */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

let display;

async function webkit(home, { baselineOnly } = {}) {
  display ??= (async () => {
    const server = start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"], home);
    return `:${await started(server, () => server.output.match(/^(\d+)\n/m)?.[1])}`;
  })();
  const variables = { DISPLAY: await display, WEBKIT_DISABLE_COMPOSITING_MODE: "1", NO_AT_BRIDGE: "1" };
  if (baselineOnly) Object.assign(variables, { JSC_useBBQJIT: "0", JSC_useOMGJIT: "0" });
  const port = await freePort();
  const child = start("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], home, variables);
  async function send(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path.split("/").pop()}: ${value.error}: ${value.message}`);
    return value;
  }
  await started(child, () => send("GET", "/status").catch(() => {}));
  const alwaysMatch = {
    pageLoadStrategy: "none",
    timeouts: { script: 60_000 },
    "webkitgtk:browserOptions": { binary: "gjs", args: ["-m", join(import.meta.dirname, "webkit.mjs"), WATCH_ERRORS] },
  };
  const { sessionId } = await send("POST", "/session", { capabilities: { alwaysMatch } });
  const session = `/session/${sessionId}`;
  const firstWindow = await send("GET", `${session}/window`);
  // A session has one current window, so a visit must not have two commands under way.
  async function inWindow(handle, method, path, body) {
    await send("POST", `${session}/window`, { handle });
    return send(method, session + path, body);
  }
  async function newTab() {
    const { handle } = await inWindow(firstWindow, "POST", "/window/new", { type: "window" });
    return {
      navigate: (url) => inWindow(handle, "POST", "/url", { url }),
      evaluate: (expression) => inWindow(handle, "POST", "/execute/sync", { script: `return ${expression}`, args: [] }),
      close: () => inWindow(handle, "DELETE", "/window"),
    };
  }
  return { newTab, stop: () => stop(child) };
}

/** Each starts a browser that keeps its files in the given folder. With `baselineOnly`, no Wasm code leaves its first tier. */
export const ENGINES = { chromium, firefox, webkit };

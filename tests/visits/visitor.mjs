// What a case can do in a browser.
import { setTimeout as sleep } from "node:timers/promises";

const LOAD_PATIENCE_MS = 20_000;
const ANSWER_PATIENCE_MS = 30_000;

/** Opens a tab on the site of `host`. The uncaught errors of its pages are added to `errors`. */
export async function newVisitor(browser, host, errors) {
  const tab = await browser.newTab();

  /** Gives the value of an expression in the page, by way of JSON. */
  async function evaluate(expression) {
    const text = await tab.evaluate(`(async () => JSON.stringify([await (${expression})]))()`);
    return JSON.parse(text.replaceAll(host.origin, "ORIGIN"))[0];
  }

  /** Takes the page's errors, and marks it so that it cannot be taken for the next page. */
  async function finishPage() {
    errors.push(...(await evaluate("(window.isLeft = true, window.pageErrors?.splice(0) ?? [])")));
  }

  async function load(url, condition) {
    await finishPage();
    await tab.navigate(url);
    for (const end = Date.now() + LOAD_PATIENCE_MS; Date.now() < end; await sleep(40)) {
      // There is no page to ask in the middle of a navigation.
      const value = await evaluate(`!window.isLeft && ${condition}`).catch(() => {});
      if (value) return value;
      if (await evaluate("window.pageErrors.length > 0").catch(() => {})) break;
    }
    throw new Error(`${url.replace(host.origin, "")} never got ready`);
  }

  return {
    evaluate,
    /** Runs a script first in each later page. Only Chromium has this. */
    beforeScripts: tab.beforeScripts,
    /** Loads a page, and gives its `window.ready` once that is truthy. */
    open: (path = "/") => load(host.origin + path, "window.ready"),
    /** Loads a page that has no `window.ready`. */
    goTo: (path) => load(host.origin + path, "document.readyState === 'complete'"),
    leave: () => load("about:blank", "true"),
    /** Calls the page's `window.later`, and gives its result or its error. */
    later: (...args) =>
      evaluate(`Promise.race([
        (async () => window.later(...${JSON.stringify(args)}))(),
        new Promise((resolve) => setTimeout(resolve, ${ANSWER_PATIENCE_MS}, "no answer")),
      ]).catch((error) => error.name + ": " + error.message)`),
    async close() {
      await finishPage();
      await tab.close();
    },
  };
}

// Reads the page of `bench`, whose last site is the busy one of bench.rs. Usage: timeline.mjs PAGE HEADLINE
import assert from "node:assert/strict";
import { DESKTOP, PHONE, testInBoth } from "../reader.mjs";

const [path, headline] = process.argv.slice(2);
const LAST = ".timeline:last-of-type";

/** Runs in the page. Gives how many pixels of the line through the middle of an element have its colour. */
async function paintedWidth(png, selector) {
  const picture = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
  const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  canvas.drawImage(picture, 0, 0);
  const bars = document.querySelector(selector);
  const { left, top, width, height } = bars.getBoundingClientRect();
  const pixelsAt = (y) => canvas.getImageData(left, Math.round(y), Math.ceil(width), 1).data;
  const [line, above] = [pixelsAt(top + height / 2), pixelsAt(top - 1)];
  // The channel in which the colour is farthest from white tells best how much of a pixel is covered.
  const colour = getComputedStyle(bars).fill === "none" ? [0] : getComputedStyle(bars).fill.match(/\d+/g).map(Number);
  const channel = colour.indexOf(Math.min(...colour));
  let painted = 0;
  for (let at = channel; at < line.length; at += 4) {
    if (line[at] < above[at]) painted += (above[at] - line[at]) / (above[at] - colour[channel]);
  }
  return painted;
}

for (const width of [PHONE, DESKTOP]) {
  testInBoth(`the page at ${width} px`, async ({ open, run, texts, boxes, screenshot }) => {
    await open(path, { width, height: 1400 });
    assert.match((await texts("body > :first-child"))[0], new RegExp(headline));
    assert.equal(await run(() => document.documentElement.scrollWidth - document.documentElement.clientWidth), 0);

    // The axis has room, and its labels stand apart and on the screen.
    const all = await boxes(`${LAST} .axis span`);
    const [labels, ticks] = [all.filter((box) => box.width > 10), await texts(`${LAST} .axis span`)];
    assert.ok(labels.length >= 2 && ticks.every((tick) => /^\d+ m?s$/.test(tick)), `${ticks}`);
    labels.forEach(({ right }, at) => assert.ok(right + 4 < (labels[at + 1]?.left ?? width), `${ticks}`));
    assert.ok((await boxes(`${LAST} .axis`))[0].width > Math.min(width * 0.8, 600));
    const pixelsPerMs = (all.at(-1).left - all[0].left) / (parseInt(ticks.at(-1)) * (ticks[0] === "0 s" ? 1000 : 1));

    // The table sums the events of the trace, and no finished download hides any of these.
    const png = await screenshot();
    const ms = await run(() => {
      const row = [...document.querySelectorAll("tr")].find(({ cells }) => cells[0].textContent === "lazy compiles");
      return parseInt(row.lastElementChild.textContent);
    });
    const [painted, due] = [await run(paintedWidth, png, `${LAST} .lazy svg`), ms * pixelsPerMs];
    assert.ok(ms > 5 && Math.abs(painted - due) < 0.1 * due + 1, `${painted} px for ${due} px`);

    for (const [state, words] of Object.entries({
      unfinished: /^\/late\.bin unfinished: .* of 4\.0 MB$/,
      cancelled: /^\/dropped\.bin cancelled: .* of 1\.0 MB$/,
    })) {
      assert.match((await texts(`${LAST} .${state} > span`)).join(" "), words);
      assert.ok((await run(paintedWidth, png, `${LAST} .${state} rect`)) < 3, `what is ${state} is hollow`);
    }
  });
}

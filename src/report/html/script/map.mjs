// The treemap, and the line under it that describes one item.

import { clicked, go, view, zoomingTo } from "./address.mjs";
import { alarmsIn, labelled } from "./columns.mjs";
import { ancestry, group, page, qualified } from "./data.mjs";
import { find, make } from "./dom.mjs";
import { isNarrowed } from "./select.mjs";

/** @import { Item, Mark } from "./data.mjs" */
/** @import { View } from "./address.mjs" */

/** @typedef {{x0: number, y0: number, x1: number, y1: number}} Box */

/** Smaller tiles, in square pixels, are drawn as one. This bounds the work by the size of the window. */
const MIN_TILE = 120;
/** A tile with an alarm gets this many times that area, however few its bytes are. */
const ALARM_TILES = 6;
/** Where every child of the zoom is too small, they are drawn as this many groups, so that a click leads on. */
const GROUPS = 16;
const LABEL_HEIGHT = 17;
/** A name such as `com.example.ui` or `core::fmt`. */
const DOTTED = /^[a-z][\w$]*((\.|::)[\w$]+)+(?<![_$])$/i;

const d3 = Reflect.get(globalThis, "d3");
const map = find("#map");
/** @type {Map<Item, HTMLElement>} */
const tiles = new Map();
/** @type {{rows: Set<Item>, around: Set<Item>} | undefined} What the table lists, if that is not everything. */
let lit;
let drawnSize = "";

/** @type {(parent: Item, least: number) => Item[]} Its children, with those smaller than `least` in groups. */
function visibleChildren(parent, least) {
  const { children } = parent;
  const cut = children.findIndex((child) => child.area < least);
  if (cut < 0) return children;
  const shown = children.slice(0, cut);
  const count = cut === 0 && parent === view.zoom ? Math.ceil(children.length / GROUPS) : children.length;
  for (let at = cut; at < children.length; at += count) {
    shown.push(count > 1 && at + 1 < children.length ? group(parent, at, count) : children[at]);
  }
  return shown.filter(({ area, alarms }) => area || alarms);
}

/** @type {(item: Item) => boolean} Whether the table lists it, a part of it, or something that it is a part of. */
function isLit(item) {
  if (!lit) return true;
  if (item.from !== undefined) return item.children.some(isLit);
  return lit.around.has(item) || ancestry(item).some((above) => lit?.rows.has(above));
}

/** @type {(item: Item) => Mark | undefined} The mark that is listed, if only parts of it have that. */
function hiddenMark(item) {
  const mark = page.marks.find(({ name }) => name === view.only);
  const isInListed = () => ancestry(item).some((above) => lit?.rows.has(above));
  return mark && mark !== page.marks[item.colour ?? -1] && isLit(item) && !isInListed() ? mark : undefined;
}

/** @type {(item: Item, hasLabel: boolean, isFrame: boolean, hue: number) => HTMLElement} */
function makeTile(item, hasLabel, isFrame, hue) {
  const tile = make("div", hasLabel ? [item.name, alarmsIn(item)].filter(Boolean).join(" · ") : "", "tile");
  // What grew is not drawn in full colour among what shrank, just because it holds some of that.
  const held = isFrame ? undefined : hiddenMark(item);
  if (held) tile.classList.add("holder", held.tone);
  else if (page.marks.length) tile.classList.add(item.colour === null ? "unmarked" : page.marks[item.colour].tone);
  else tile.style.setProperty("--hue", String(hue));
  tile.classList.toggle("frame", isFrame);
  tile.classList.toggle("dotted", hasLabel && item.kind !== "file" && !page.flat && DOTTED.test(item.name));
  tile.classList.toggle("missed", !isLit(item));
  tile.onclick = clicked(() => go(item.children.length ? zoomingTo(item) : showing(item)));
  tile.onmouseenter = () => describe(item);
  tiles.set(item, tile);
  return tile;
}

/** @type {(leaf: Item) => Partial<View>} A view that has a row for the leaf. */
function showing(leaf) {
  const zoom = view.zoom.children.includes(leaf) ? view.zoom : leaf.parent;
  return { zoom, row: leaf, kind: "", ...(isLit(leaf) ? {} : { search: "", only: "" }) };
}

/** @type {(parent: Item, box: Box, hue?: number) => HTMLElement[]} The tiles of all that shows inside `parent`. */
function layOut(parent, { x0, y0, x1, y1 }, hue) {
  const least = ((parent.area || 1) * MIN_TILE) / ((x1 - x0) * (y1 - y0));
  const shown = visibleChildren(parent, least);
  const level = d3.hierarchy({ area: 0, shown }, (/** @type {{shown?: Item[]}} */ node) => node.shown);
  level.sum((/** @type {Item} */ item) => Math.max(item.area, item.alarms ? ALARM_TILES * least : 0));
  d3.treemap().size([x1 - x0, y1 - y0]).paddingInner(hue === undefined ? 3 : 1).round(true)(level);
  return shown.flatMap((item, at) => {
    /** @type {Box} */
    const place = level.children[at];
    const [x, y, width, height] = [x0 + place.x0, y0 + place.y0, place.x1 - place.x0, place.y1 - place.y0];
    const hasLabel = width > 30 && height >= LABEL_HEIGHT;
    const ownHue = hue ?? (250 + at * 137.5) % 360;
    const isFrame = item.children.length > 0 && item.from === undefined && hasLabel && height >= 2 * LABEL_HEIGHT;
    const tile = makeTile(item, hasLabel, isFrame, ownHue);
    Object.assign(tile.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    if (!isFrame) return [tile];
    return [tile, ...layOut(item, { x0: x + 2, y0: y + LABEL_HEIGHT, x1: x + width - 2, y1: y + height - 2 }, ownHue)];
  });
}

function drawTiles() {
  tiles.clear();
  drawnSize = `${map.clientWidth} ${map.clientHeight}`;
  map.replaceChildren(...layOut(view.zoom, { x0: 0, y0: 0, x1: map.clientWidth, y1: map.clientHeight }));
}

/** @type {(listed: Item[]) => void} */
export function drawMap(listed) {
  lit = isNarrowed(view) ? { rows: new Set(listed), around: new Set() } : undefined;
  for (const item of listed) {
    for (let above = item.parent; above && lit && !lit.around.has(above); above = above.parent) lit.around.add(above);
  }
  drawTiles();
  describe(view.zoom);
}

/** @type {(item: Item) => void} Puts its figures under the map. */
function describe(item) {
  find("#detail").textContent = [...labelled(item), qualified(item)].join(" · ");
}

/** @type {(item: Item) => void} Describes it, and outlines its tile or the nearest around it. */
export function point(item) {
  describe(item);
  map.querySelector(".current")?.classList.remove("current");
  tiles.get(ancestry(item).findLast((above) => tiles.has(above)) ?? item)?.classList.add("current");
}

map.onmouseleave = () => describe(view.row ?? view.zoom);
new ResizeObserver(() => drawnSize === `${map.clientWidth} ${map.clientHeight}` || drawTiles()).observe(map);

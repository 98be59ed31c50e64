// All that the reader has chosen is in the address, so that Back, reloading and links show the same rows.
// The address has names and no row numbers, so a link also fits the report of the next build.

import { ancestry, group, owner, page, root } from "./data.mjs";
import { make } from "./dom.mjs";

/** @import { Item } from "./data.mjs" */

/**
 * @typedef {object} View
 * @property {Item} zoom
 * @property {Item} [row] The row that is opened to show its details.
 * @property {boolean} leaves
 * @property {string} search
 * @property {string} only The name of a mark.
 * @property {string} kind
 * @property {string} sort The key of a column, after a minus if the order is descending.
 * @property {string} fact The fact that has a column.
 * @property {string} [lost] A name in the address that this report does not have.
 */

/**
 * @typedef {object} Place Where the reader is in a view. It is kept in the history, and is no part of a link.
 * @property {number} scrolled
 * @property {[first: number, end: number]} stretch The rows of the list that have elements.
 * @property {number} focused The row that has the focus, or -1.
 */

/** A browser allows only so many changes of the history in a second, so scrolling must rest this long first. */
const REST_MS = 150;
const TEXTS = /** @type {const} */ (["search", "only", "kind", "sort", "fact"]);
/** No name has this character. It parts a name from the kind and the number that tell namesakes apart. */
const TAB = "\t";

/** @type {WeakMap<Item, Map<string, Item[]>>} */
const byName = new WeakMap();
/** @type {(before: View | undefined, place?: Place) => void} */
let onChange = () => {};
/** @type {() => Place | null} */
let currentPlace = () => null;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let resting;

/** What the page shows now. */
export let view = parse(location.hash);

/** @type {(parent: Item, name: string) => Item[]} */
function namesakes(parent, name) {
  if (!byName.has(parent)) byName.set(parent, Map.groupBy(parent.children, (child) => child.name));
  return byName.get(parent)?.get(name) ?? [];
}

/** @type {(item: Item) => string} What tells an item from its siblings. */
function stepTo(item) {
  const all = namesakes(item.parent ?? item, item.name);
  const place = all.filter(({ kind }) => kind === item.kind).indexOf(item);
  return [item.name, ...(all.length > 1 ? [item.kind] : []), ...(place > 0 ? [place] : [])].join(TAB);
}

/** @type {(parent: Item, step: string) => Item | undefined} */
function childAt(parent, step) {
  const [name, kind, place = 0] = step.split(TAB);
  return namesakes(parent, name).filter((child) => kind === undefined || child.kind === kind)[Number(place)];
}

/** @type {(from: Item, steps: string[]) => {item: Item, lost?: string}} Goes as far as the names lead. */
function follow(from, steps) {
  let item = from;
  for (const step of steps) {
    const next = childAt(item, step);
    if (!next) return { item, lost: step.split(TAB)[0] };
    item = next;
  }
  return { item };
}

/** @type {(hash: string) => View} */
function parse(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const [search, only, kind, sort, fact] = TEXTS.map((key) => given.get(key) ?? "");
  const leaves = given.has("leaves") ? given.get("leaves") === "1" : page.flat;
  const choices = { search, only, kind, sort, fact, leaves };

  const { item, lost } = follow(root, given.getAll("in"));
  // What had children in another build may be a leaf in this one.
  if (item.parent && !item.children.length) return { ...choices, zoom: item.parent, row: item, lost };
  if (lost !== undefined) return { ...choices, zoom: item, lost };
  const from = item.children.indexOf(follow(item, given.getAll("from")).item);
  const zoom = from < 0 ? item : group(item, from, Math.max(1, Number(given.get("count")) || Infinity));
  const row = follow(item, given.getAll("row"));
  return { ...choices, zoom, row: row.lost === undefined && row.item !== item ? row.item : undefined, lost: row.lost };
}

/** @type {(wanted: View) => string} */
export function address(wanted) {
  const { zoom, row, leaves } = wanted;
  const [parts, path] = [new URLSearchParams(), ancestry(owner(zoom))];
  for (const item of path.slice(1)) parts.append("in", stepTo(item));
  if (zoom.from !== undefined) {
    parts.set("from", stepTo(zoom.children[0]));
    parts.set("count", String(zoom.children.length));
  }
  for (const key of TEXTS) if (wanted[key]) parts.set(key, wanted[key]);
  if (leaves !== page.flat) parts.set("leaves", leaves ? "1" : "0");
  for (const item of row ? ancestry(row).slice(path.length) : []) parts.append("row", stepTo(item));
  return `#${parts}`;
}

/** @type {(changes: Partial<View>) => View} */
const changed = (changes) => ({ ...view, row: undefined, lost: undefined, ...changes });

const keepPlace = () => history.replaceState(currentPlace(), "");

function keepPlaceSoon() {
  clearTimeout(resting);
  resting = setTimeout(keepPlace, REST_MS);
}

/** @type {(changes: Partial<View>, how?: "pushState" | "replaceState") => void} */
export function go(changes, how = "pushState") {
  const before = view;
  view = changed(changes);
  // Drawing moves the page, so the history comes first.
  if (address(view) !== (location.hash || "#")) {
    if (how === "pushState") keepPlace();
    history[how](null, "", address(view));
  }
  onChange(before);
  keepPlaceSoon();
}

/**
 * A list of all types would be empty inside one of them, so it ends there. So does a list of what shrank, inside
 * something that shrank because parts of it were removed.
 * @type {(item: Item) => Partial<View>}
 */
export function zoomingTo(item) {
  const isMixed = item.mark !== null && page.marks[item.mark].name === view.only && item.sharedMark !== item.mark;
  const only = isMixed && item.depth > view.zoom.depth ? "" : view.only;
  return { zoom: item, only, kind: item.kind === view.kind ? "" : view.kind };
}

/** @type {(press: () => void) => (event: MouseEvent) => void} A handler that takes a double click for one. */
export const clicked = (press) => (event) => {
  // These open a link in another tab or window.
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (event.detail < 2) press();
};

/** @type {(text: string, changes: Partial<View>, press?: () => void) => HTMLElement} */
export function link(text, changes, press = () => go(changes)) {
  return Object.assign(make("a", text), { href: address(changed(changes)), onclick: clicked(press) });
}

/** @type {(draw: typeof onChange, place: () => Place) => void} Has the page drawn now, and after each change. */
export function watch(draw, place) {
  [onChange, currentPlace] = [draw, place];
  addEventListener("scroll", keepPlaceSoon);
  addEventListener("popstate", () => {
    const before = view;
    view = parse(location.hash);
    draw(before, history.state);
  });
  draw(undefined, history.state);
}

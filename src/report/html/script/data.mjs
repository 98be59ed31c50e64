// The JSON in #data, which `page.rs` writes, and the tree that its rows make.

/**
 * @typedef {string | number | null} Cell
 * @typedef {"bytes" | "delta" | "count" | "text" | "area" | "share" | "mark"} Unit
 * @typedef {{name: string, tone: string, role: "plain" | "alarm", counts: [kind: string, count: number][]}} Mark
 * @typedef {{kind: string, name: string}} Alias An owner of an item that the view does not show, or another name of it.
 * @typedef {{tone: string, label: string, text: string, head: string[], rows: string[][]}} Notice
 * @typedef {[depth: number, joint: string | null, name: string, kind: string, area: number, mark: number | null,
 *   cells: Cell[], facts?: Record<string, Cell>]} Row
 *
 * @typedef {object} Page
 * @property {string} title
 * @property {string} summary
 * @property {Notice[]} notices
 * @property {{label: string, unit: Unit, minor: boolean}[]} columns
 * @property {Mark[]} marks
 * @property {boolean} flat
 * @property {Row[]} rows
 * @property {Alias[][]} aliases
 * @property {number[]} places For each row, the place of its list in `aliases`.
 *
 * @typedef {object} Item
 * @property {Item | undefined} parent
 * @property {number} depth
 * @property {Item[]} children The largest first.
 * @property {number} [from] Only a group has this. Its children are those of its parent from this place on.
 * @property {string} name
 * @property {string | null} joint What joins its name to the qualified name of its parent, if anything does.
 * @property {string} kind
 * @property {number} aliases The place of its list in those of the page.
 * @property {number} area
 * @property {number | null} mark Its own, or that of the nearest item around it.
 * @property {number | null} sharedMark The mark that all its leaves have, if there is one.
 * @property {number | null} colour The mark that its tile shows.
 * @property {number} alarms How many of its leaves have an alarming mark.
 * @property {Cell[]} cells
 * @property {Record<string, Cell> | undefined} facts
 */

const MAX_SCOPE = 1024;

/** @type {Page} */
export const page = JSON.parse(document.querySelector("#data")?.textContent ?? "");
/** Each comes before its children, so the first is the root. */
export const items = build(page.rows);
export const root = items[0];

/** @type {(rows: Row[]) => Item[]} */
function build(rows) {
  /** @type {Item[]} */
  const open = [];
  const all = rows.map(({ 0: depth, 1: joint, 2: name, 3: kind, 4: area, 5: own, 6: cells, 7: facts }, at) => {
    const parent = open[depth - 1];
    const mark = own ?? parent?.mark ?? null;
    const alarms = Number(mark !== null && page.marks[mark].role === "alarm");
    open[depth] = {
      parent, depth, children: [], name, joint, kind, area, mark, sharedMark: mark, colour: mark, alarms, cells, facts,
      aliases: page.places[at],
    };
    parent?.children.push(open[depth]);
    return open[depth];
  });
  for (const item of all.filter((item) => item.children.length).reverse()) {
    item.children.sort((a, b) => b.area - a.area);
    sumUp(item);
  }
  return all;
}

/** @type {(item: Item) => Item} Fills in what follows from its children. */
function sumUp(item) {
  const { children } = item;
  item.area = sum(children, (child) => child.area);
  item.alarms = sum(children, (child) => child.alarms);
  if (!page.marks.length) return item;
  const { sharedMark } = children[0];
  item.sharedMark = children.every((child) => child.sharedMark === sharedMark) ? sharedMark : null;
  item.colour = item.mark ?? (item.alarms ? worstColour(children) : widestColour(children));
  return item;
}

/** @type {(children: Item[]) => number} The marks are listed from the worst on. */
function worstColour(children) {
  return children.reduce((worst, { colour }) => Math.min(worst, colour ?? Infinity), Infinity);
}

/** @type {(children: Item[]) => number | null} */
function widestColour(children) {
  const areas = new Map();
  for (const { colour, area } of children) areas.set(colour, (areas.get(colour) ?? 0) + area);
  return [...areas].reduce((most, next) => (next[1] > most[1] ? next : most))[0];
}

/** @type {(all: Item[], figure: (item: Item) => number) => number} */
export function sum(all, figure) {
  return all.reduce((total, item) => total + figure(item), 0);
}

/** @type {(item: Item) => Item} The item itself, or for a group, the item whose children it has. */
export function owner(item) {
  return item.from === undefined ? item : (item.parent ?? item);
}

/** @type {(around: Item, start: number, count: number) => Item} One item that stands for a run of children. */
export function group(around, start, count) {
  const children = around.children.slice(start, start + count);
  const cells = children[0].cells.map((_, at) => {
    const isFigure = children.every((child) => typeof child.cells[at] === "number");
    return isFigure ? sum(children, (child) => Number(child.cells[at])) : null;
  });
  const name = `(${children.length.toLocaleString("en")} more)`;
  const [parent, from] = [owner(around), (around.from ?? 0) + start];
  const run = sumUp({ ...around, parent, from, children, name, joint: null, kind: "", mark: null, cells });
  // Where each item has a mark of its own, one colour for all of them would claim too much.
  const isMixed = !run.alarms && children.some(({ mark }) => mark !== children[0].mark);
  return isMixed ? { ...run, colour: null } : run;
}

/** @type {(item: Item) => string} */
export function qualified({ parent, joint, name }) {
  return joint === null || !parent ? name : qualified(parent).slice(0, MAX_SCOPE) + joint + name;
}

/** @type {(item: {name: string}) => boolean} Whether its name is one such as `(default package)`, which the input does not have. */
export const isRemark = ({ name }) => /^\([^(]*\)$/.test(name);

/** @type {(item: Item) => Item[]} From the root to the item. */
export function ancestry(item) {
  return item.parent ? [...ancestry(item.parent), item] : [item];
}

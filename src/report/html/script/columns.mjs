// The columns of the table: their values, their text, their order and their totals.

import { view } from "./address.mjs";
import { ancestry, items, owner, page, qualified, sum } from "./data.mjs";

/** @import { Cell, Item, Unit } from "./data.mjs" */

/** @typedef {{key: string, label: string, unit: Unit, minor: boolean, value: (item: Item) => Cell}} Column */

/** The names of the facts that rows have. The first is the number that most rows have. */
export const factNames = rankFacts();

function rankFacts() {
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const { facts } of items) {
    for (const name in facts) uses.set(name, (uses.get(name) ?? 0) + Number(typeof facts[name] === "number"));
  }
  return [...uses].sort((a, b) => b[1] - a[1]).map(([name]) => name);
}

export const shownFact = () => (factNames.includes(view.fact) ? view.fact : factNames[0]);

/** @type {(item: Item) => string} Its short name where the path above the map gives the rest. */
const nameInList = (item) => (item.parent === owner(view.zoom) && !view.search ? item.name : qualified(item));

/** @type {Column[]} */
export const columns = [
  { key: "name", label: "Name", unit: "text", minor: false, value: nameInList },
  { key: "kind", label: "Kind", unit: "text", minor: true, value: (item) => item.kind },
];
let cellCount = 0;
for (const column of page.columns) {
  const at = ["area", "share", "mark"].includes(column.unit) ? -1 : cellCount++;
  /** @type {Column["value"]} */
  const value = (item) => (column.unit === "mark" ? item.colour : at < 0 ? item.area : (item.cells[at] ?? null));
  columns.push({ ...column, key: column.label.toLowerCase(), value });
}
if (factNames.length) {
  columns.splice(-1, 0, {
    key: "fact",
    get label() {
      return shownFact();
    },
    unit: "count",
    minor: true,
    value: (item) => item.facts?.[shownFact()] ?? null,
  });
}

/** @type {(column: Column) => boolean} */
export const isFigure = ({ unit }) => unit !== "text" && unit !== "mark";

/** @type {(count: number, noun: string) => string} */
export function counted(count, noun) {
  const plural = noun.replace(/([^aeiou])y$/, "$1ie").replace(/[sx]$/, "$&e");
  return `${count.toLocaleString("en")} ${count === 1 ? noun : `${plural}s`}`;
}

/** @type {(bytes: number) => string} */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return power ? `${(bytes / 1000 ** power).toFixed(1)} ${"kMGT"[power - 1]}B` : `${bytes} B`;
}

/** @type {(cell: Cell, unit: Unit) => string} */
export function written(cell, unit) {
  if (typeof cell !== "number") return cell ?? "";
  if (unit === "count") return cell.toLocaleString("en");
  if (unit === "share") return `${((100 * cell) / (view.zoom.area || 1)).toFixed(1)}%`;
  return (unit === "delta" ? ["−", "", "+"][Math.sign(cell) + 1] : "") + size(Math.abs(cell));
}

/** @type {(item: Item) => string} What to say of the alarms inside it, if it has any. */
export const alarmsIn = ({ alarms, children }) => (alarms && children.length ? counted(alarms, "bad file") : "");

/** @type {(column: Column, item: Item) => string} */
export function cellText({ unit, value }, item) {
  if (unit === "mark") return item.mark === null ? alarmsIn(item) : page.marks[item.mark].name;
  return written(value(item), unit);
}

/** @type {(item: Item, some?: Column[]) => string[]} Each of its values in these columns, after the label. */
export function labelled(item, some = columns.slice(2)) {
  return some.filter((column) => cellText(column, item)).map((column) => `${column.label} ${cellText(column, item)}`);
}

/** @type {(listed: Item[]) => string[]} The sums of the main columns of bytes. A row inside another counts once. */
export function totals(listed) {
  const around = new Set(listed.filter((item) => item.children.length));
  const outermost = listed.filter(({ parent }) => !parent || !ancestry(parent).some((above) => around.has(above)));
  const summed = columns.filter(({ unit, minor }) => !minor && ["area", "delta", "bytes"].includes(unit));
  return summed
    .filter(({ value }) => listed.every((item) => value(item) !== null))
    .map(({ label, unit, value }) => `${label} ${written(sum(outermost, (item) => Number(value(item))), unit)}`);
}

/** @type {() => {column: Column, sign: number} | undefined} The order that the reader chose. */
export function chosenOrder() {
  const column = columns.find(({ key }) => key === view.sort.replace(/^-/, ""));
  return column && { column, sign: view.sort.startsWith("-") ? -1 : 1 };
}

/** @type {(listed: Item[], key: (item: Item) => Cell, sign: number) => Item[]} Rows without a value go last. */
function sortedBy(listed, key, sign) {
  const keyed = listed.map((item) => {
    const cell = key(item);
    return { item, rank: typeof cell === "string" ? cell.toLowerCase() || null : cell };
  });
  keyed.sort(({ rank: a }, { rank: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return sign * (Number(a > b) - Number(a < b));
  });
  return keyed.map(({ item }) => item);
}

/** @type {(listed: Item[]) => Item[]} Unless the reader chose an order, alarms come first, and then the largest. */
export function ordered(listed) {
  // The area of a change is not in the table: it counts all that moved inside, and the delta only what is left of that.
  const main = columns.find(({ unit }) => unit === "area" || unit === "delta");
  const largest = sortedBy(listed, (item) => Math.abs(Number(main?.value(item))), -1);
  const order = chosenOrder();
  if (order) return sortedBy(largest, order.column.value, order.sign);
  return view.zoom.alarms ? sortedBy(largest, (item) => (item.alarms ? item.colour : null), 1) : largest;
}

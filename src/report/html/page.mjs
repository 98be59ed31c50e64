// Draws the page from the JSON in #data. A name goes only into `textContent`, never into markup.

/**
 * @typedef {string | number | null} Cell
 * @typedef {"bytes" | "delta" | "count" | "text" | "area" | "share"} Unit
 * @typedef {[depth: number, joint: string | null, name: string, kind: string, area: number, tone: string | null, cells: Cell[]]} Row
 * @typedef {{title: string, summary: string[], columns: [string, Unit][], legend: [string, string][], flat: boolean, rows: Row[]}} Page
 * @typedef {{label: string, unit: Unit, value: (item: Item) => Cell}} Column
 * @typedef {{x0: number, y0: number, x1: number, y1: number}} Box
 *
 * @typedef {object} Item
 * @property {number} id Its place in preorder. Those below it come before `end`.
 * @property {number} end
 * @property {Item | undefined} parent
 * @property {Item[]} children The largest first.
 * @property {string} name
 * @property {string | null} joint What joins its name to the qualified name of its parent, if anything does.
 * @property {string} kind
 * @property {number} area
 * @property {string | null} tone
 * @property {Cell[]} cells
 */

/** Smaller tiles, in square pixels, are drawn as one. This bounds the work by the size of the window. */
const MIN_TILE = 120;
const LABEL_HEIGHT = 17;
const ROWS_AT_A_TIME = 200;
const MAX_SCOPE = 1024;

const d3 = Reflect.get(globalThis, "d3");
/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const search = /** @type {HTMLInputElement} */ (find("#search"));
const flat = /** @type {HTMLInputElement} */ (find("#flat"));
const [map, body] = [find("#map"), find("tbody")];

/** @type {Page} */
const page = JSON.parse(find("#data").textContent ?? "");
const items = build(page.rows);
/** @type {Column[]} */
const columns = [
  { label: "Name", unit: "text", value: (item) => (item.parent === zoomed && !search.value ? item.name : qualified(item)) },
  { label: "Kind", unit: "text", value: (item) => item.kind },
  ...page.columns.map(([label, unit], at) => ({
    label,
    unit,
    value: (/** @type {Item} */ item) => (unit === "area" || unit === "share" ? item.area : (item.cells[at] ?? null)),
  })),
];

let zoomed = items[0];
/** @type {{column: Column, sign: number} | undefined} Until a header is pressed, the largest area is first. */
let order;
/** @type {Item[]} What the table lists. */
let listed = [];
/** @type {Uint8Array | undefined} During a search: by id, whether an item is on the way to a match, or in one. */
let lit;
/** @type {Map<Item, HTMLElement>} */
const tiles = new Map();
let mapSize = "";

/** @type {(rows: Row[]) => Item[]} */
function build(rows) {
  /** @type {Item[]} */
  const open = [];
  const all = rows.map(([depth, joint, name, kind, area, tone, cells], id) => {
    const parent = open[depth - 1];
    open[depth] = { id, end: id + 1, parent, children: [], name, joint, kind, area, tone: tone ?? parent?.tone ?? null, cells };
    parent?.children.push(open[depth]);
    return open[depth];
  });
  for (const item of all.toReversed().filter((item) => item.children.length)) {
    item.end = item.children[item.children.length - 1].end;
    item.area = item.children.reduce((sum, child) => sum + child.area, 0);
    item.children.sort((a, b) => b.area - a.area);
    item.tone ??= mainTone(item.children);
  }
  return all;
}

/** @type {(item: Item) => string} */
function qualified({ parent, joint, name }) {
  return joint === null || !parent ? name : qualified(parent).slice(0, MAX_SCOPE) + joint + name;
}

/** @type {(children: Item[]) => string | null} The tone that covers the most area. */
function mainTone(children) {
  const areas = new Map();
  for (const { tone, area } of children) areas.set(tone, (areas.get(tone) ?? 0) + area);
  return [...areas].reduce((most, next) => (next[1] > most[1] ? next : most))[0];
}

/** @type {(tag: string, text?: string, className?: string) => HTMLElement} */
function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** @type {(text: string, press: () => void) => HTMLElement} */
function button(text, press) {
  return Object.assign(make("button", text), { onclick: press });
}

/** @type {(bytes: number) => string} */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return power ? `${(bytes / 1000 ** power).toFixed(1)} ${"kMGT"[power - 1]}B` : `${bytes} B`;
}

/** @type {(column: Column, item: Item) => string} */
function text({ unit, value }, item) {
  const cell = value(item);
  if (typeof cell !== "number") return cell ?? "";
  if (unit === "count") return cell.toLocaleString("en");
  if (unit === "share") return `${((100 * cell) / (items[0].area || 1)).toFixed(1)}%`;
  return (unit === "delta" ? ["−", "", "+"][Math.sign(cell) + 1] : "") + size(Math.abs(cell));
}

/** @type {(parent: Item, box: Box, hue?: number) => HTMLElement[]} The tiles of all that shows inside `parent`. */
function layOut(parent, { x0, y0, x1, y1 }, hue) {
  const least = (parent.area * MIN_TILE) / ((x1 - x0) * (y1 - y0));
  const cut = parent.children.findIndex((child) => child.area < least);
  const small = cut < 0 ? [] : parent.children.slice(cut);
  const shown = parent.children.slice(0, parent.children.length - small.length);
  const area = small.reduce((sum, child) => sum + child.area, 0);
  if (area) shown.push({ ...parent, name: `(${small.length} more)`, children: [], area, tone: mainTone(small) });

  const level = d3.hierarchy({ area: 0, shown }, (/** @type {{shown?: Item[]}} */ node) => node.shown);
  d3.treemap().size([x1 - x0, y1 - y0]).paddingInner(hue === undefined ? 3 : 1).round(true)(
    level.sum((/** @type {Item} */ item) => item.area),
  );
  return shown.flatMap((item, at) => {
    /** @type {Box} */
    const place = level.children[at];
    const [x, y, width, height] = [x0 + place.x0, y0 + place.y0, place.x1 - place.x0, place.y1 - place.y0];
    const labelled = width > 30 && height >= LABEL_HEIGHT;
    const tile = make("div", labelled ? item.name : "", "tile");
    const own = hue ?? (250 + at * 137.5) % 360;
    tile.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    if (page.legend.length) tile.classList.add(item.tone ?? "grey");
    else tile.style.setProperty("--hue", String(own));
    tile.classList.toggle("missed", lit !== undefined && !(item.id === parent.id ? small : [item]).some(({ id }) => lit?.[id]));
    tile.onclick = () => open(items[item.id]);
    tile.onmouseenter = () => describe(items[item.id]);
    tiles.set(item, tile);
    if (!item.children.length || !labelled || height < 2 * LABEL_HEIGHT) return [tile];
    tile.classList.add("frame");
    return [tile, ...layOut(item, { x0: x + 2, y0: y + LABEL_HEIGHT, x1: x + width - 2, y1: y + height - 2 }, own)];
  });
}

function drawMap() {
  tiles.clear();
  mapSize = `${map.clientWidth} ${map.clientHeight}`;
  const box = { x0: 0, y0: 0, x1: map.clientWidth, y1: map.clientHeight };
  map.replaceChildren(...(zoomed.area ? layOut(zoomed, box) : []));
}

/** @type {(item: Item) => void} Puts its figures under the map. */
function describe(item) {
  const figures = columns.slice(2).filter((column) => text(column, item));
  find("#detail").textContent = [...figures.map((c) => `${c.label} ${text(c, item)}`), qualified(item)].join(" · ");
}

/** @type {(item: Item) => void} Outlines its tile, or the nearest around it. */
function point(item) {
  describe(item);
  map.querySelector(".current")?.classList.remove("current");
  tiles.get(ancestry(item).findLast((above) => tiles.has(above)) ?? item)?.classList.add("current");
}

/** @type {(item: Item) => Item[]} From the root to the item. */
function ancestry(item) {
  return item.parent ? [...ancestry(item.parent), item] : [item];
}

/** The rows for the zoom and the search. A match stands for all that is in it, unless leaves are asked for. */
function select() {
  const wanted = search.value.trim().toLowerCase();
  lit = wanted ? new Uint8Array(items.length) : undefined;
  if (!wanted && !flat.checked) return [...zoomed.children];
  const found = [];
  for (let id = zoomed.id + 1; id < zoomed.end; id++) {
    const item = items[id];
    if ((flat.checked && item.children.length) || !qualified(item).toLowerCase().includes(wanted)) continue;
    found.push(item);
    lit?.fill(1, id, item.end);
    for (let above = item.parent; lit && above && !lit[above.id]; above = above.parent) lit[above.id] = 1;
    id = item.end - 1;
  }
  return found.sort((a, b) => b.area - a.area);
}

function drawTable() {
  if (order) {
    const { column, sign } = order;
    const key = (/** @type {Item} */ item) => column.value(item) ?? (column.unit === "text" ? "" : -Infinity);
    listed.sort((a, b) => sign * (Number(key(a) > key(b)) - Number(key(a) < key(b))));
  }
  columns.forEach((column, at) => {
    const direction = order?.sign === 1 ? "ascending" : "descending";
    find("thead tr").children[at].ariaSort = order?.column === column ? direction : null;
  });
  const total = page.columns.some(([, unit]) => unit === "area") ? `, ${size(listed.reduce((sum, item) => sum + item.area, 0))}` : "";
  find("#count").textContent = `${listed.length.toLocaleString("en")} ${listed.length === 1 ? "row" : "rows"}${total}`;
  body.replaceChildren();
  addRows();
}

function addRows() {
  for (const item of listed.slice(body.childElementCount, body.childElementCount + ROWS_AT_A_TIME)) {
    const [row, first, name] = [make("tr"), make("td"), button(text(columns[0], item), () => open(item))];
    name.className = item.children.length ? "" : "leaf";
    name.onfocus = row.onmouseenter = () => point(item);
    first.append(name);
    row.append(first, ...columns.slice(1).map((c) => make("td", text(c, item), c.unit === "text" ? "" : "number")));
    body.append(row);
  }
  find("#more").hidden = body.childElementCount >= listed.length;
}

function draw() {
  listed = select();
  find("nav").replaceChildren(...ancestry(zoomed).map((item) => button(item.id ? item.name : "All", () => open(item))));
  describe(zoomed);
  drawMap();
  drawTable();
}

/** @type {(item: Item | undefined) => void} Zooms by way of the address, so that Back and links work. */
function open(item) {
  const target = item?.children.length ? item : item?.parent;
  if (target) location.hash = String(target.id);
}

/** @type {(row: Element | null | undefined) => void} */
function focusRow(row) {
  row?.querySelector("button")?.focus();
}

addEventListener("hashchange", () => {
  const [before, byKeyboard] = [zoomed, document.querySelector("button:focus-visible") !== null];
  zoomed = items[Number(location.hash.slice(1))] ?? items[0];
  draw();
  if (byKeyboard) focusRow(body.children[listed.indexOf(before)] ?? body.firstElementChild);
});

addEventListener("keydown", (event) => {
  const [typing, row] = [event.target === search, document.activeElement?.closest("tbody tr")];
  /** @type {Record<string, false | (() => void)>} */
  const actions = {
    "/": !typing && (() => search.select()),
    Escape: !(typing && search.value) && (() => open(zoomed.parent)),
    ArrowDown: (typing || !!row) && (() => focusRow(row ? row.nextElementSibling : body.firstElementChild)),
    ArrowUp: !!row && (() => focusRow(row.previousElementSibling)),
  };
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.title = find("h1").textContent = page.title;
find("#summary").append(...page.summary.map((line) => make("div", line)));
find("#legend").append(...page.legend.map(([tone, meaning]) => make("li", meaning, tone)));
for (const column of columns) {
  const first = column.unit === "text" ? 1 : -1;
  const header = make("th", "", column.unit === "text" ? "" : "number");
  const sort = () => {
    order = { column, sign: order?.column === column ? -order.sign : first };
    drawTable();
  };
  header.append(button(column.label, sort));
  find("thead tr").append(header);
}
flat.checked = page.flat;
search.oninput = flat.onchange = draw;
find("#more").onclick = addRows;
new ResizeObserver(() => mapSize === `${map.clientWidth} ${map.clientHeight}` || drawMap()).observe(map);
dispatchEvent(new Event("hashchange"));

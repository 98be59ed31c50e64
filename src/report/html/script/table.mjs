// The table. However long the list is, only a stretch of it has elements.

import { go, link, view, zoomingTo } from "./address.mjs";
import { cellText, chosenOrder, columns, counted, isFigure, labelled, totals, written } from "./columns.mjs";
import { button, fill, find, make } from "./dom.mjs";
import { point } from "./map.mjs";

/** @import { Item } from "./data.mjs" */
/** @import { Place } from "./address.mjs" */
/** @import { Column } from "./columns.mjs" */

const ROWS_AT_A_TIME = 200;

const body = find("#rows tbody");
/** @type {Item[]} */
let list = [];
/** The place in the list of the first row that has an element. */
let first = 0;

const end = () => first + body.childElementCount;

/** @type {(column: Column) => string} A narrow screen hides the minor columns, unless the reader has asked for one. */
function classOf(column) {
  const isWanted = chosenOrder()?.column === column || (column.key === "fact" && view.fact);
  return [column.key, isFigure(column) ? "number" : "", column.minor && !isWanted ? "minor" : ""].join(" ");
}

/** @type {(item: Item) => HTMLElement} */
function makeRow(item) {
  const text = cellText(columns[0], item);
  const toggle = () => go({ row: view.row === item ? undefined : item });
  const name = item.children.length ? link(text, zoomingTo(item)) : link(text, { row: item }, toggle);
  if (!item.children.length) name.className = "leaf";
  const cells = columns.slice(1).map((column) => make("td", cellText(column, item), classOf(column)));
  const row = fill(make("tr"), fill(make("td"), name), ...cells);
  name.onfocus = row.onmouseenter = () => point(item);
  if (item === view.row) expand(row, item);
  return row;
}

/** @type {(row: Element, item: Item) => void} Adds all that the columns cut short, hide or leave out. */
function expand(row, item) {
  const facts = Object.entries(item.facts ?? {}).map(([name, fact]) => `${name} ${written(fact, "count")}`);
  const lines = [...labelled(item, columns.filter(({ key }) => key !== "name" && key !== "fact")), ...facts];
  row.ariaCurrent = "true";
  row.firstElementChild?.append(fill(make("ul", "", "details"), ...lines.map((line) => make("li", line))));
}

/** @type {(from: number) => HTMLElement[]} */
const stretch = (from) => list.slice(from, from + ROWS_AT_A_TIME).map(makeRow);

/** @type {(at: number) => void} Gives the row at this place an element. Those that have one stay if they are near. */
function reach(at) {
  const from = at - (at % ROWS_AT_A_TIME);
  if (from === end()) {
    body.append(...stretch(from));
  } else if (from + ROWS_AT_A_TIME === first) {
    body.prepend(...stretch((first = from)));
  } else if (at < first || at >= end()) {
    body.replaceChildren(...stretch((first = from)));
  }
  drawEnds();
}

function drawEnds() {
  for (const [id, left] of Object.entries({ earlier: first, more: list.length - end() })) {
    Object.assign(find(`#${id}`), { hidden: !left, textContent: `Show ${id} (${counted(left, "row")} left)` });
  }
}

/** @type {(place: number) => void} A place past either end stands for that end. */
export function focusRow(place) {
  if (!list.length) return;
  const at = Math.max(0, Math.min(place, list.length - 1));
  reach(at);
  const row = body.children[at - first];
  row.querySelector("a")?.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

/** The place in the list of the row that has the focus, or -1. */
export function focusedRow() {
  const at = [...body.children].findIndex((row) => row.contains(document.activeElement));
  return at < 0 ? at : first + at;
}

/** The place of the first row that is not scrolled away under the header. */
export function topRow() {
  const edge = find("#rows th").getBoundingClientRect().bottom;
  return first + Math.max(0, [...body.children].findIndex((row) => row.getBoundingClientRect().top >= edge - 1));
}

/** @type {(item: Item | undefined) => number} */
export const placeOf = (item) => (item ? list.indexOf(item) : -1);

/** @type {() => Place} */
export const placeInTable = () => ({ scrolled: scrollY, stretch: [first, end()], focused: focusedRow() });

/** @type {(place: Place) => void} The page may have been made anew since then, with a shorter list. */
export function returnTo({ scrolled, stretch: [from, to], focused }) {
  if (from < list.length && (from !== first || to !== end())) {
    body.replaceChildren(...list.slice((first = from), to).map(makeRow));
    drawEnds();
  }
  body.children[focused - first]?.querySelector("a")?.focus({ preventScroll: true });
  scrollTo(0, scrolled);
}

/** Expands the row that the view names, and no other. */
export function drawOpenRow() {
  body.querySelector(".details")?.remove();
  body.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const at = placeOf(view.row);
  if (at < 0) return;
  if (at >= first && at < end()) expand(body.children[at - first], list[at]);
  focusRow(at);
}

/** @type {(column: Column) => void} The first press sorts in the usual way, the second the other way, the third not. */
function sortBy(column) {
  const ways = [column.key, `-${column.key}`];
  if (isFigure(column)) ways.reverse();
  go({ sort: ways[ways.indexOf(view.sort) + 1] ?? "" });
}

const heads = columns.map((column) => fill(make("th"), button("", () => sortBy(column))));

/** @type {(listed: Item[]) => void} */
export function drawTable(listed) {
  const order = chosenOrder();
  columns.forEach((column, at) => {
    heads[at].className = classOf(column);
    heads[at].children[0].textContent = column.label;
    heads[at].ariaSort = order?.column !== column ? null : order.sign > 0 ? "ascending" : "descending";
  });
  const advice = /[*?]/.test(view.search) ? " A glob must fit a whole name, and its case." : "";
  const rows = (view.kind && view.only && `${view.only}: `) + counted(listed.length, view.kind || "row");
  const figures = [rows, ...totals(listed)].join(" · ");
  find("#count").textContent = listed.length ? figures : `Nothing here matches.${advice}`;
  [list, first] = [listed, 0];
  body.replaceChildren();
  reach(0);
}

find("#rows thead tr").append(...heads);
find("#earlier").onclick = () => focusRow(first - 1);
find("#more").onclick = () => focusRow(end());

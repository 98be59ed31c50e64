// What narrows the list, beside the search: the path of the zoom, the legend, the counts and the two menus.

import { go, link, view, zoomingTo } from "./address.mjs";
import { counted, factNames, shownFact } from "./columns.mjs";
import { ancestry, isRemark, items, page, root } from "./data.mjs";
import { button, field, fill, find, make } from "./dom.mjs";
import { searchBox } from "./search.mjs";
import { select } from "./select.mjs";
import { focusRow } from "./table.mjs";

/** @import { Item, Mark } from "./data.mjs" */

const [leavesBox, kindMenu, factMenu] = ["#leaves", "#kind", "#fact"].map(field);

/** @type {(some: Item[]) => string[]} Their kinds, but not those that only stand for leftover bytes. */
function kindsOf(some) {
  const kinds = new Set();
  for (const item of some) if (item.parent && !kinds.has(item.kind) && !isRemark(item)) kinds.add(item.kind);
  return [...kinds];
}

const legend = page.marks.flatMap(({ name, tone }, mark) => {
  const count = items.filter((item) => item.mark === mark && item.parent).length;
  if (!count) return [];
  const key = button(name, () => go({ only: view.only === name ? "" : name }));
  key.className = tone;
  if (page.flat) key.append(make("span", ` ${count.toLocaleString("en")}`));
  return [{ name, key }];
});

/** @type {(mark: Mark) => HTMLElement[]} A line such as "added: 2 types, 5 methods". */
function tally({ name, counts }) {
  const links = counts.map(([kind, count]) => {
    const wanted = { zoom: root, search: "", only: name, kind, leaves: false };
    // A page that was cut to length may have none of them.
    if (!select({ ...view, ...wanted }).length) return counted(count, kind);
    return link(counted(count, kind), wanted, () => {
      go(wanted);
      focusRow(0);
      find("#count").scrollIntoView();
    });
  });
  const parts = links.flatMap((one, at) => [at ? ", " : " ", one]);
  return links.length ? [fill(make("div"), make("b", `${name}:`), ...parts)] : [];
}

/** @type {(menu: HTMLElement, options: string[]) => void} */
function offer(menu, options) {
  for (const option of options.toSorted()) menu.append(new Option(option, option));
  menu.closest("label")?.toggleAttribute("hidden", options.length < 2);
}

export function drawControls() {
  const path = ancestry(view.zoom).map((item) => link(item.parent ? item.name : "All", zoomingTo(item)));
  find("nav").replaceChildren(...path);
  for (const { name, key } of legend) key.ariaPressed = String(view.only === name);
  if (searchBox.value !== view.search) searchBox.value = view.search;
  Object.assign(leavesBox, { checked: view.leaves, disabled: Boolean(view.kind) });
  kindMenu.value = view.kind;
  factMenu.value = shownFact();
}

find("#legend").append(...legend.map(({ key }) => key));
find("#tally").append(...page.marks.flatMap(tally));
offer(kindMenu, kindsOf(items));
offer(factMenu, factNames);
leavesBox.onchange = () => go({ leaves: leavesBox.checked });
kindMenu.onchange = () => go({ kind: kindMenu.value });
factMenu.onchange = () => go({ fact: factMenu.value });

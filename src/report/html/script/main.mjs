// Draws the page for the view that its address names.

import { address, view, watch } from "./address.mjs";
import { ordered } from "./columns.mjs";
import { drawControls } from "./controls.mjs";
import { ancestry, page, root } from "./data.mjs";
import { find } from "./dom.mjs";
import "./keys.mjs";
import { drawMap } from "./map.mjs";
import { drawLostLink } from "./notices.mjs";
import { select } from "./select.mjs";
import { drawOpenRow, drawTable, focusRow, placeInTable, placeOf, returnTo } from "./table.mjs";

/** @import { View } from "./address.mjs" */

/** @type {(wanted: View) => string} Two views with the same key list the same rows. */
const listKey = (wanted) => address({ ...wanted, row: undefined });

/** @type {(before: View | undefined) => void} */
function drawList(before) {
  const byKeyboard = document.querySelector("#rows tbody :focus-visible, nav :focus-visible") !== null;
  const listed = ordered(select(view));
  drawControls();
  drawMap(listed);
  drawTable(listed);
  // After a step out, the focus is on the row that the reader came from.
  if (byKeyboard) focusRow(Math.max(...(before ? ancestry(before.zoom) : []).map(placeOf), 0));
  else if (find("#count").getBoundingClientRect().top < 0) find("#count").scrollIntoView();
}

document.title = find("h1").textContent = page.title;
find("#summary").textContent = page.summary;
find("main").hidden = find("#search").hidden = !root.children.length;
watch((before, place) => {
  drawLostLink();
  if (!before || listKey(before) !== listKey(view)) drawList(before);
  drawOpenRow();
  if (place) returnTo(place);
}, placeInTable);

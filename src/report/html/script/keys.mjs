// The keyboard. `page.html` lists the same keys for the reader.

import { go, view, zoomingTo } from "./address.mjs";
import { searchBox } from "./search.mjs";
import { focusRow, focusedRow, topRow } from "./table.mjs";

const ROWS_IN_A_PAGE = 20;

/** Takes away the narrowest choice: the open row, a filter, or a level of the zoom. */
function stepBack() {
  const { row, search, only, kind, zoom } = view;
  if (row) go({});
  else if (search || only || kind) go({ search: "", only: "", kind: "" });
  else if (zoom.parent) go(zoomingTo(zoom.parent));
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const [typing, at] = [event.target === searchBox, focusedRow()];
  const inTable = at >= 0;
  /** @type {Record<string, false | (() => void)>} */
  const actions = {
    "/": !typing && (() => searchBox.select()),
    Escape: stepBack,
    ArrowDown: () => focusRow(inTable ? at + 1 : topRow()),
    ArrowUp: !typing && (() => focusRow(inTable ? at - 1 : topRow())),
    PageDown: inTable && (() => focusRow(at + ROWS_IN_A_PAGE)),
    PageUp: inTable && (() => focusRow(at - ROWS_IN_A_PAGE)),
    Home: inTable && (() => focusRow(0)),
    End: inTable && (() => focusRow(Infinity)),
  };
  const action = actions[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

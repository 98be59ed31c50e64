// The search box, and which of its edits are steps in the history.

import { go, view } from "./address.mjs";
import { field } from "./dom.mjs";

/** @import { View } from "./address.mjs" */

export const searchBox = field("#search");

/** @type {{view: View, deleted: boolean} | undefined} The view that the last edit gave, and what that edit did. */
let lastEdit;

/** @type {(longer: string, shorter: string) => boolean} Whether one insertion makes the longer out of the shorter. */
function isExtension(longer, shorter) {
  let same = 0;
  while (same < shorter.length && longer[same] === shorter[same]) same++;
  return longer.length > shorter.length && longer.endsWith(shorter.slice(same));
}

// One search is one step back, however many keys it took. To delete from it, or to type over it, starts the next.
searchBox.oninput = () => {
  const search = searchBox.value;
  const deleted = isExtension(view.search, search);
  const goesOn = lastEdit?.view === view && (deleted ? lastEdit.deleted : isExtension(search, view.search));
  go({ search }, goesOn ? "replaceState" : "pushState");
  lastEdit = { view, deleted };
};
searchBox.onchange = () => (lastEdit = undefined);

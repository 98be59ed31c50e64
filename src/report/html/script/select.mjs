// Which items a view lists.

import { ancestry, page, qualified } from "./data.mjs";
import { globMatcher } from "./glob.mjs";

/** @import { Item } from "./data.mjs" */
/** @import { View } from "./address.mjs" */

/** @type {(search: string) => (item: Item) => boolean} It matches a part of a name in any case, or as a glob. */
function matcher(search) {
  if (!search) return () => true;
  const [part, selects] = [search.toLowerCase(), globMatcher(search)];
  const isGlob = /[*?]/.test(search);
  return (item) => {
    const name = qualified(item);
    return selects(item, name) || (!isGlob && name.toLowerCase().includes(part));
  };
}

/** @type {(wanted: View) => boolean} Whether it leaves out some of what is in its zoom. */
export const isNarrowed = ({ search, only, kind }) => Boolean(search.trim() || only || kind);

/**
 * The outermost items that fit. A name that matches stands for all that is in it, so the total is the same whether
 * the rows are that item, its leaves or, once the reader has zoomed into it, its children.
 * @type {(wanted: View) => Item[]}
 */
export function select({ zoom, search, only, kind, leaves }) {
  const matches = matcher(search.trim());
  const mark = page.marks.findIndex(({ name }) => name === only);
  /** @type {(item: Item) => boolean} */
  const fits = kind
    ? (item) => item.kind === kind && (!only || item.mark === mark)
    : (item) => !(leaves && item.children.length) && (!only || item.sharedMark === mark);
  /** @type {Item[]} */
  const found = [];
  /** @type {(parent: Item, inMatch: boolean) => void} */
  const visit = (parent, inMatch) => {
    for (const item of parent.children) {
      const matched = inMatch || matches(item);
      if (matched && fits(item)) found.push(item);
      else visit(item, matched);
    }
  };
  visit(zoom, ancestry(zoom).some((item) => item.parent && item.from === undefined && matches(item)));
  return found;
}

// Which items a view lists.

import { ancestry, isRemark, page, qualified } from "./data.mjs";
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
 * Only the list behind a count has more: as the count does, it includes a type that is inside another.
 * @type {(wanted: View) => Item[]}
 */
export function select({ zoom, search, only, kind, leaves }) {
  const matches = matcher(search.trim());
  const mark = page.marks.findIndex(({ name }) => name === only);
  const isCounted = page.marks[mark]?.counts.some(([counted]) => counted === kind);
  /** @type {(item: Item) => boolean} */
  const fits = (item) =>
    (kind ? item.kind === kind && !(isCounted && isRemark(item)) : !(leaves && item.children.length)) &&
    (!only || (item.mark ?? item.sharedMark) === mark);
  /** @type {Item[]} */
  const found = [];
  /** @type {(parent: Item, inMatch: boolean) => void} */
  const visit = (parent, inMatch) => {
    for (const item of parent.children) {
      const matched = inMatch || matches(item);
      const isFound = matched && fits(item);
      if (isFound) found.push(item);
      if (!isFound || isCounted) visit(item, matched);
    }
  };
  visit(zoom, ancestry(zoom).some((item) => item.parent && item.from === undefined && matches(item)));
  return found;
}

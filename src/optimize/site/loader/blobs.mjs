// A worker's script has the loader at its head. One that a page keeps as a string gets it here, as it becomes a Blob.

import { hintsLoader, place } from "./given.mjs";
import { scope } from "./base.mjs";

/** @type {Parameters<typeof wrap>[2]} */
const withLoader = (construct, [parts, options]) => {
  const text = Array.isArray(parts) && parts.every((part) => typeof part === "string") ? parts.join("") : "";
  const script = place.blobs?.find(({ length, sample }) => text.length === length && text.includes(sample));
  const head = script && `${script.directive}(${hintsLoader})(${JSON.stringify([script.place])});`;
  return construct(head ? [head, text] : parts, options);
};
if (CARRIER === "tag and blobs") wrap(scope, "Blob", withLoader);

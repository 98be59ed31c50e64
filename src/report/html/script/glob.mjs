// Whether a glob selects an item. `src/names` has the same rules for `--filter`, and a test holds these to them.

import { isRemark, page, qualified } from "./data.mjs";

/** @import { Alias, Item } from "./data.mjs" */

const PACKAGES = ["package", "namespace", "crate"];
const MAX_LEVELS = 16;

/** @type {(glob: string) => RegExp} */
function compileGlob(glob) {
  const pieces = glob.split("*").map((piece) => piece.replace(/[$()+.[\\\]^{|}]/g, "\\$&").replaceAll("?", "."));
  // A lookahead is never tried twice, so the time does not multiply with each star.
  const middle = pieces.slice(1, -1).map((piece, at) => `(?=(?<p${at}>.*?${piece}))\\k<p${at}>`);
  return new RegExp(`^${pieces[0]}${middle.join("")}${pieces.length > 1 ? `.*${pieces.at(-1)}` : ""}$`, "su");
}

/** @type {(name: string, opening: string, closing: string) => string | undefined} Without its parameters or type arguments. */
function beforeBrackets(name, opening, closing) {
  for (let at = name.length - 1, depth = 0; at >= 0 && name.endsWith(closing); at--) {
    depth += Number(name[at] === closing) - Number(name[at] === opening);
    if (depth > 0) continue;
    const bare = name.slice(0, at).replace(/(::)+$/, "");
    return bare && !bare.endsWith(".") ? bare : undefined;
  }
  return undefined;
}

/** @type {(name: string) => string} */
const withoutArity = (name) => name.replace(/`\d*/g, "");

/** @type {(name: string) => string[]} With and without its package and the classes around it. */
function classSpellings(name) {
  const nested = [...name.matchAll(/[$/](?=[A-Z]|[a-z]+$)/g)].slice(0, MAX_LEVELS).map(({ index }) => index + 1);
  const own = name.split(/[<[(/$]/, 1)[0].lastIndexOf(".") + 1;
  const starts = [0, ...[own, ...nested].filter((at) => /[A-Z]/.test(name.charAt(at)))];
  const joined = (nested.length > 0 ? [".", "+"] : []).map((joint) => name.replace(/[$/]/g, (old, at) => (nested.includes(at + 1) ? joint : old)));
  const wholes = [name, ...joined].flatMap((whole) => (whole.endsWith("$") ? [whole, whole.slice(0, -1)] : [whole]));
  return wholes.flatMap((whole) => starts.map((at) => whole.slice(at)));
}

/** @type {(kind: string, name: string, outer: string) => (string | undefined)[]} */
function spellings(kind, name, outer) {
  if (PACKAGES.includes(kind) || kind === "source") {
    const separator = name.includes("/") || kind === "source" ? "/" : ".";
    const parts = name.split(separator, MAX_LEVELS + Number(name.startsWith(separator)));
    return [name, ...parts.map((_, at) => parts.slice(0, at + 1).join(separator) || undefined)];
  }
  if (kind === "assembly") return ["", ".dll"].map((ending) => name.replace(/\.dll$/, "") + ending);
  const inside = outer && name.startsWith(outer) ? name.slice(outer.length) : "";
  const joint = ["::", ".", " "].find((joint) => inside.startsWith(joint));
  const own = joint && inside.slice(joint.length);
  const all = [name, ...(own ? [own] : []), ...(kind === "type" && !outer.includes("/") ? classSpellings(name) : [])];
  if (own && ["method", "field"].includes(kind)) all.push(...classSpellings(outer).flatMap((type) => [`${type}.${own}`, `${type}::${own}`]));
  const fromClass = name.slice(outer.lastIndexOf(".") + 1);
  if (kind === "function" && joint === "." && /^[A-Z]/.test(fromClass)) all.push(fromClass);
  /** @type {(string | undefined)[]} */
  const scopes = kind === "type" ? name.split("::", MAX_LEVELS).map((_, at, parts) => parts.slice(0, at + 1).join("::")) : [];
  if (name.includes("`")) scopes.push(...spellings(kind, withoutArity(name), withoutArity(outer)));
  const ofValue = kind === "function" ? name.replace(/\.\(\*(.*?)\)\./s, ".$1.") : name;
  if (ofValue !== name && !ofValue.includes(".(*")) scopes.push(...spellings(kind, ofValue, outer));
  if (!["method", "function", "export"].includes(kind)) return [...scopes, ...all];
  return scopes.concat(all.flatMap((spelling) => {
    const bare = beforeBrackets(spelling.replace(/ const$/, ""), "(", ")");
    return [spelling, bare, beforeBrackets(bare ?? spelling, "<", ">")];
  }));
}

/** @type {(kind: string, name: string) => boolean} */
const isMadeUp = (kind, name) => (kind === "function" ? name.startsWith("func[") : PACKAGES.includes(kind) && isRemark({ name }));

/** @type {(aliases: Alias[]) => string | undefined} */
const outerOf = (aliases) => aliases.findLast(({ kind }) => kind === "type" || PACKAGES.includes(kind))?.name;

/** @type {(glob: string) => string[]} One glob for each choice in a list, and for two stars with and without a folder. */
function alternatives(glob) {
  const list = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(glob);
  if (list) return list[2].split(",").flatMap((choice) => alternatives(list[1] + choice.trim() + list[3]));
  return glob.includes("/**/") ? ["/", "/*/"].flatMap((folder) => alternatives(glob.replace("/**/", folder))) : [glob];
}

/** @type {(glob: string) => RegExp[]} They match a path with a slash before it. */
function pathPatterns(glob) {
  const path = glob.replace(/^\.?\//, "");
  return ["", "/*"].map((below) => compileGlob(`${path === glob ? "*" : ""}/${path.replace(/\/+$/, "")}${below}`));
}

/** @type {(text: string) => (item: Item, name: string) => boolean} `name` is the item's qualified one. */
export function globMatcher(text) {
  // A profiler writes `<a::B>::f::{closure#0}` for `a::B::f::{{closure}}`.
  const respelled = text.replace(/^<([^ <>]+::[^ <>]+)>::/, "$1::").replace(/\{closure#\d+\}/g, "{{closure}}");
  const typed = [text, respelled, ...alternatives(text.replace(/^(\*\*\/)+/, ""))];
  const globs = [...new Set([...typed, ...typed.filter((glob) => glob.includes("(")).map((glob) => glob.replace(/, ?/g, ", "))])];
  // To spell a name out takes long, and no spelling has a run of letters that the name lacks, except as below.
  const words = globs.map((glob) => glob.split(/[^a-z]/i).reduce((a, b) => (b.length > a.length ? b : a)));
  /** @type {(kind: string, name: string) => boolean} */
  const hasWord = (kind, name) => kind === "assembly" || name.includes("`") || words.some((word) => name.includes(word));
  const [patterns, paths] = [globs.filter((glob) => !glob.startsWith("./")).map(compileGlob), globs.flatMap(pathPatterns)];
  const matches = (/** @type {string | undefined} */ name) => name !== undefined && patterns.some((pattern) => pattern.test(name));
  const takesMadeUp = text.startsWith("(") || text.includes("func[") || text === "*";
  /** @type {(kind: string, name: string, outer?: string) => boolean} */
  const answers = (kind, name, outer = "") => hasWord(kind, name) && (takesMadeUp || !isMadeUp(kind, name)) && spellings(kind, name, outer).some(matches);
  // Many items share a list of aliases.
  const byList = page.aliases.map((list) => list.some(({ kind, name }, at) => answers(kind, name, outerOf(list.slice(0, at)))));
  return ({ kind, parent, aliases }, name) => {
    if (kind === "file" || kind === "folder") {
      const lowered = name.replace(/\.[^./]*$/, (extension) => extension.toLowerCase());
      return paths.some((path) => path.test(`/${name}`) || path.test(`/${lowered}`)) || matches(name);
    }
    return byList[aliases] || answers(kind, name, outerOf(page.aliases[aliases]) ?? (parent?.parent ? qualified(parent) : ""));
  };
}

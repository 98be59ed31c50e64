// `build.mjs` joins the modules of this folder into the body of one function. These are its name, and what
// `place.js` defines at its start. `docs/site-contract.md` describes the manifest.

export interface Manifest {
  version: number;
  /** Tells this build's first part from any other. */
  mark: string;
  original: { bytes: number; integrity: string };
  /** A digest of the site's scripts and pages. Glue fits the original of any build that has the same. */
  scripts: string;
  /** The URL of a list of the files that a cache may have of another build. */
  files: string;
  parts: Part[];
  /** Whether other engines would gain nothing, or would give a function two identities. */
  onlyChromium: boolean;
  /** Whether the original is packed, and the parts are not. */
  isPacked?: boolean;
  /** The script of the warm-up's workers, if there is a warm-up. */
  warmUp?: string;
  /** What the split added to the first part. */
  names: Record<"prefix" | "load" | "slots" | "trap" | "start" | "table" | "watch" | "forwards", string>;
}

export interface Part {
  role: "first" | "data" | "rest" | "whole";
  /** Its URL from that of the manifest. */
  file: string;
  bytes: number;
  /** What a stub calls this part, if it holds a share of the rest. */
  number?: number;
}

/** A request for a module that the recording showed to be safe to answer. */
export interface Recorded {
  /** A URL from the root of the site. */
  path: string;
  query?: string;
  /** How many replies may have a stand-in for a body, if the glue reads that. */
  standIns?: number;
  /** Whether the page warms the module, so that a worker need not. */
  isWarmed?: boolean;
}

/** A module that a page asks for at once. */
export interface Early {
  path: string;
  /** As much of it as that takes. It has no parts if the page only fetches the rest. */
  manifest: Manifest;
  /** The files of the rest, if only workers run the module. */
  forCache?: string[];
}

/** What the loader does in one kind of page or worker. */
export interface Place {
  requests?: Recorded[];
  /** For a script that several threads may load: the path of the worker's own script, or `blob:`. A page has none. */
  worker?: string;
  /** Only the early start has this, and it has nothing else. */
  early?: Early;
  /** The rest waits for these other files of the first result, for `ms` at most. It has no list if another thread asks for some. */
  others?: { files?: string[]; ms: number };
  /** The scripts that a page turns into workers by way of a Blob, and what each needs at its head. */
  blobs?: { length: number; sample: string; directive: string; place: Place }[];
}

/** The loader does nothing on a thread that has no place in its configuration. */
export const place: Place;
/** The script's own tag, if it has one. */
export const tag: Element | undefined;
/** Whether a URL's path ends with this path of the site, however each is escaped. */
export function endsWith(pathname: string, path: string): boolean;
export function hintsLoader(places: Place[]): void;

/** The minifier leaves out what a site does not need. `build.mjs` makes a loader for each choice of these. */
declare global {
  const WITH_HANDOVER: boolean;
  const WITH_STAND_INS: boolean;
  const WITH_OTHERS: boolean;
  /** Only the early start has this one. */
  const WITH_WORKERS: boolean;
  /** The loader is at the head of a script, or has a tag of its own, from which it may also go into workers' Blobs. */
  const CARRIER: "script" | "tag" | "tag and blobs";
  /** The argument of the loader. */
  const places: Place[];
  /** It differs with each change to the loader. */
  const LOADER_ID: string;
}

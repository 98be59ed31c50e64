// `build.mjs` joins the modules of this folder into the body of one function. These are its name and
// its parameters.

/** A module as `optimize` wrote it. Each path is a URL from the root of the site. */
export interface Split {
  original: string;
  first: Part;
  /** The first of the later parts, if that is the data. */
  data: Part | null;
  /** The first part ends with its `hints.parts` section, which has the JSON of `later` and `whole`, and then this. */
  mark: string;
  warm: boolean;
}

export interface Part {
  path: string;
  bytes: number;
  integrity: string;
}

export interface Config {
  /** It is in the name of each script that `optimize` added. */
  id: string;
  modules: Split[];
  /** The workers that have a wrapper, which runs the loader before their own script. */
  workers: { script: string; isModule: boolean; wrapper: string }[];
  /** Whether workers that are made from a Blob need the loader. */
  blobs: boolean;
  /** Whether downloads start before the glue asks for them. */
  early: boolean;
  /** For each kind of page: the modules that it needs, and the other large files that come before its first result. */
  pages: { modules: number[]; others: string[] }[];
}

export const config: Config;
/** Only a worker that was made from a Blob is told the root of the site. */
export const givenRoot: string | undefined;
export function hintsLoader(config: Config, givenRoot?: string): void;

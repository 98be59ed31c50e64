// `script::join` joins the scripts in this folder. This is what they get from it and from each other.

/** Each script gets only the fields that it reads. */
declare const config: {
  /** Where a Node process finds the modules, and leaves its results. */
  folder: string;
  /** What NODE_OPTIONS needs to load the script, and to let it use its files under `--permission`. */
  preload: string;
  permits: string;

  /** Of the one module that is recorded. */
  layout: Layout;

  /** The files that `bench` watches for, and the one that it compiles in their place. */
  modules: string[];
  module: string;
  /** Whether to make the engine honour hints. */
  flags: boolean;

  /** Where a page reaches the server. */
  endpoint: string;
  /** The kinds of requests whose replies a service worker hands to the server. */
  destinations: string[];
  /** The flags whose code the page runs. */
  given: string;
  /** Starts the name of the export of any module's counters. */
  prefix: string;
  /** Whether a page sends its counts now and then, and not only at the end. */
  snapshots: boolean;
};

/** Where an instrumented module keeps its counters. */
type Layout = {
  /** Of the export of the counters, and of the section of probes. */
  name: string;
  code: { sha256: string; imported_functions: number; functions: number };
  /** Addresses in the memory of the counters. */
  ranks: number;
  counters: number;
  targets: number;
  end: number;
  /** The module and the name of each import that may be a built-in function, if there are any. */
  built_ins?: string[][];
};

/** One instance of an instrumented module. A site's server knows it by its `id`. */
type Recording = { id?: string; layout: Layout; probes: ArrayBuffer; counters: ArrayBufferLike; builtIns?: string[][] };

/** What a user's script of actions may call. */
type Actions = {
  waitFor(what: string | (() => unknown)): Promise<any>;
  click(where: Place): Promise<void>;
  fill(selector: string, value: string): Promise<void>;
  visitor: {
    move(to: Place): Promise<void>;
    drag(from: Place, to: Place): Promise<void>;
    wheel(at: Place, down: number): Promise<void>;
    tap(at: Place): Promise<void>;
    press(key: string): Promise<void>;
    type(text: string): Promise<void>;
    markResult(): Promise<unknown>;
  };
};

/** A selector, or a point of the viewport. */
type Place = string | [number, number];

/** It is there only if the user gave actions. `ask` sends a `Request` of `actions.rs`. */
declare function makeActions(
  ask: (request: unknown) => Promise<boolean>,
  waitFor: Actions["waitFor"],
  markResult: () => Promise<unknown>,
): Actions;

/** Those after the start. */
type Phase = "frames" | "input";
type PhaseOf = (position: number, rank: number) => Phase | undefined;

declare function trackPhases(recordings: Set<Recording>): {
  begin(phase: Phase): void;
  /** Waits for so many frames in a row that call no new function, and gives how many have been called. */
  rest(frames: number): Promise<number>;
  /** What runs from now until the result is called belongs to the start. */
  noteLeaving(): () => void;
  functionsRun(): number;
  stopDrawing(): void;
  of(recording: Recording): PhaseOf;
};

/** Guards this thread whenever the test of this call, or that of any other, says so. */
declare function guard(isRaised: () => boolean): void;

/** Tells of each new instance that exports a memory with a layout, and hides that export. */
declare function watchInstances(
  layoutOf: (name: string) => Layout | undefined,
  tell: (recording: Recording, module: WebAssembly.Module) => void,
): void;

/** Gives the function that says which of these imports are built-in functions, and which ones. */
declare function watchBuiltIns(): (imports: any, places: string[][]) => string[][];

/** Gives the function that takes each recording to the outermost thread that it can reach, and there to `keep`. */
declare function handOverToPage(keep: (recording: Recording) => void): (recording: Recording) => void;

/** What one thread did with the replies for one URL. `Followed` in `collector.rs` has the meaning of each field. */
type Use = {
  id: string;
  url: string;
  fetched_in: string[];
  compiled_in: string[];
  requests: number;
  reads_body: boolean;
  compiled: boolean;
  hazards: string[];
  /** Whether the thread is about to say what it keeps. */
  is_collecting?: boolean;
  kept?: string[];
};

/** Follows the bytes and the `Module` of each module that this thread fetches, and calls `tell` with each change. */
declare function gatherEvidence(tell: (use: Use) => void): {
  /** Gives the reply that the site gets in place of this one. */
  fetching(url: string, args: any[], reply: Promise<Response>): Promise<Response>;
  /** The bytes of a reply that has come straight from `fetching`, which then counts as used. */
  bodyOf(reply: Response): Uint8Array | undefined;
  /** Notes that these bytes are being compiled. The result follows the module. */
  compiling(bytes: Uint8Array): (module: WebAssembly.Module) => WebAssembly.Module;
  /** Runs the recorder's own work, which is no use of anything. */
  unseen<T>(work: () => T): T;
  /** The result finds out what the site still holds of what was compiled since the last call, and tells that. */
  announceCollection(): () => Promise<void>;
};

/** Resolves when all that nothing holds has been collected, with whether the engine could be brought to do that. */
declare function collectGarbage(): Promise<boolean>;

/** One document of a profile. */
declare function toProfile(recording: Recording, phaseOf?: PhaseOf): string;

/** Wherever a Node program compiles one of these files, by any API, `instead` compiles what it likes. */
declare function swapModule(paths: string[], instead: <T>(compile: (bytes: BufferSource) => T) => T): void;

/** What `hints` puts before the scripts here. Each script gets only the fields that it reads. */
declare const config: {
  /** Where a Node process finds the modules, and leaves its results. */
  folder: string;

  /** Of the twin's export of its counters, and of its section of probes. */
  name: string;
  code: { sha256: string; imported_functions: number; functions: number };
  /** Addresses in the memory of the counters. */
  ranks: number;
  counters: number;
  targets: number;
  end: number;
  /** What a page calls the profile that it saves. */
  download: string;

  /** The files that `bench` watches for, and the one that it compiles in their place. */
  modules: string[];
  module: string;
  /** Whether to make the engine honour hints. */
  flags: boolean;
};

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Workspace } from "@biomejs/wasm-nodejs";

const workspace = new Workspace();
const { projectKey } = workspace.openProject({ path: "", openUninitialized: true });
const file = { projectKey, path: "harness.mjs" };
const content = readFileSync(new URL("../workloads/harness.mjs", import.meta.url), "utf8");
workspace.openFile({ ...file, content: { type: "fromClient", content, version: 0 } });
assert.match(workspace.formatFile(file).code, /\n\tconst bytes/);
assert.ok(workspace.pullDiagnostics({ ...file, categories: ["syntax", "lint"] }).diagnostics);

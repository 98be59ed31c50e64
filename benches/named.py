"""`inject` by name and `check`, on modules with the names of C++, Rust and Go."""

from pathlib import Path

import peers
from measure import Command, in_turn
from peers import TOOLS, hints
from table import row


def package(scratch: Path, name: str, module: str) -> Path:
    """One module of a package on npm."""
    [archive] = peers.lines("npm", "pack", "--silent", "--pack-destination", scratch, name)
    peers.run("tar", "-xzf", scratch / archive, "-C", scratch, f"package/{module}")
    return scratch / "package" / module


def go_module(scratch: Path) -> Path:
    """`go vet`, as Go builds it for the browser."""
    peers.run("env", "GOOS=js", "GOARCH=wasm", TOOLS / "go/bin/go", "build", "-o", scratch / "go.wasm", "cmd/vet")
    return scratch / "go.wasm"


def named(scratch: Path) -> None:
    out = scratch / "out.wasm"
    duckdb = package(scratch, "@duckdb/duckdb-wasm@1.32.0", "dist/duckdb-eh.wasm")
    biome = package(scratch, "@biomejs/wasm-web@2.4.15", "biome_wasm_bg.wasm")
    for name, module, globs in (
        ("DuckDB", duckdb, ("all", "duckdb::Parser::*", "*Execute*", "duckdb_*", "duckdb::*", "std::*")),
        ("Biome", biome, ("all", "biome_js_parser::*", "core::*")),
        ("go vet", go_module(scratch), ("all", "runtime.*")),
    ):
        injections: list[Command] = [[hints(), "inject", module, f"--set={glob}=eager", "-o", out] for glob in globs]
        *costs, copy = in_turn(*injections, ["cp", module, out], remove=out)
        for glob, cost in zip(globs, costs, strict=True):
            row(f"`inject` of `{glob}`, {name}", "`cp`", cost, copy)
        validate: Command = [peers.wasm_tools(), "validate", "--features=all", module]
        row(f"`check`, {name}", "`wasm-tools validate`", *in_turn([hints(), "check", module], validate))

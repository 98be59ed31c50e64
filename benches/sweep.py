#!/usr/bin/env python3
"""Runs each command, view and output format on a small and a large real input of each format: [HINTS].

A cell has the CPU time in milliseconds and the peak memory in megabytes of one run, so the table shows where to look
and proves nothing. It is empty where the command does not apply.
"""

import sys
from pathlib import Path

import peers
from measure import Command, once
from peers import TOOLS

PACKAGES = TOOLS / "workloads/node_modules"
VIEWS = ("structure", "section", "owner", "package", "type", "method", "generic", "duplicate", "retained", "source")
COMMANDS = (
    "inspect",
    "check",
    "batch --entries",
    *(f"list --format={it}" for it in ("text", "json", "csv")),
    "list --filter=*read*",
    *(f"disasm --format={it}" for it in ("text", "dot")),
    *(f"size --by={it}" for it in VIEWS),
    *(f"size --by=owner {it}" for it in ("--nest", "--filter=*read*", "--compressed=gzip")),
    *(f"size --by=owner --format={it}" for it in ("json", "csv", "html")),
    *(f"diff --format={it}" for it in ("text", "json", "csv", "markdown", "html")),
)


def inputs() -> dict[str, Path]:
    jmods = peers.jmods()[0].parent
    return {
        "Wasm": PACKAGES / "sql.js/dist/sql-wasm-debug.wasm",
        "large Wasm": PACKAGES / "@swc/wasm/wasm_bg.wasm",
        "JVM": jmods / "java.logging.jmod",
        "large JVM": jmods / "java.desktop.jmod",
        "APK": TOOLS / "android/settings-5.apk",
        "large APK": TOOLS / "android/server.apk",
        ".NET": peers.POWERSHELL / "System.Linq.dll",
        "large .NET": peers.POWERSHELL / "System.Management.Automation.dll",
        "native": peers.POWERSHELL / "libclrjit.so",
        "large native": peers.node_library(25),
        "Unity": peers.ROOT / "testdata/il2cpp",
        "large Unity": TOOLS / "unity/package",
    }


def cell(command: Command) -> str:
    try:
        cost = once(command, None)
    except SystemExit:
        return ""
    return f"{cost.cpu * 1e3:,.0f} / {cost.memory / 1e6:,.0f}"


def main() -> None:
    program, files = sys.argv[1] if sys.argv[1:] else peers.hints(), inputs()
    peers.output(program, "plugins")
    if missing := [str(path) for path in files.values() if not path.exists()]:
        raise SystemExit(f"missing: {', '.join(missing)}")
    sizes = (sum(it.stat().st_size for it in [path, *path.rglob("*")] if it.is_file()) for path in files.values())
    titles = (f"{name}, {size / 1e6:.1f} MB" for name, size in zip(files, sizes, strict=True))
    print(f"| command | {' | '.join(titles)} |\n{'|---' * (len(files) + 1)}|")
    for line in COMMANDS:
        words = line.split()
        cells = (cell([program, *words, *[path] * (2 if words[0] == "diff" else 1)]) for path in files.values())
        print(f"| `{line}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

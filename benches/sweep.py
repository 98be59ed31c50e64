"""Each command, view and output format, once, on a small and a large real input of each format."""

from pathlib import Path

import peers
from measure import Failed, Json, Part, cost, for_each, table
from peers import PACKAGES, POWERSHELL, ROOT, TOOLS, hints

VIEWS = ("structure", "section", "owner", "package", "type", "method", "generic", "duplicate", "retained")
COMMANDS = (
    "inspect",
    "check",
    "batch --entries",
    *(f"list {it}" for it in ("--format=text", "--format=json", "--format=csv", "--filter=*read*")),
    *(f"disasm --format={it}" for it in ("text", "dot")),
    *(f"size --by={it}" for it in VIEWS),
    *(f"size {it}" for it in ("--nest", "--filter=*read*", "--compressed=gzip")),
    *(f"size --format={it}" for it in ("json", "csv", "html")),
    *(f"diff --format={it}" for it in ("text", "json", "csv", "markdown", "html")),
)
FORMATS = ("Wasm", "JVM", "APK", ".NET", "native", "Unity")


def small_and_large(name: str) -> list[Path]:
    jmods = peers.jmods()[0].parent
    return {
        "Wasm": [PACKAGES / "sql.js/dist/sql-wasm-debug.wasm", PACKAGES / "@swc/wasm/wasm_bg.wasm"],
        "JVM": [jmods / "java.logging.jmod", jmods / "java.desktop.jmod"],
        "APK": [TOOLS / "android/settings-5.apk", TOOLS / "android/server.apk"],
        ".NET": [POWERSHELL / "System.Linq.dll", POWERSHELL / "System.Management.Automation.dll"],
        "native": [POWERSHELL / "libclrjit.so", peers.node_library(25)],
        "Unity": [ROOT / "testdata/il2cpp", TOOLS / "unity/package"],
    }[name]


def cpu_time(line: str, path: Path) -> float | None:
    """There is none if the command refuses the input. A crash fails the step."""
    command, *flags = line.split()
    if command == "size" and not flags[0].startswith("--by"):
        flags.append("--by=owner")
    try:
        return cost([hints(), command, *flags, *[path] * (2 if command == "diff" else 1)])["cpu"]
    except Failed as failure:
        if failure.status not in (1, 2):
            raise
        return None


def sweep(name: str, scratch: Path) -> Json:
    paths = small_and_large(name)
    # Every input has facts, so this fails if one is missing. It also warms the caches.
    cost([hints(), "inspect", *paths])
    sizes = [sum(it.stat().st_size for it in [path, *path.rglob("*")] if it.is_file()) for path in paths]
    return {"bytes": sizes, "seconds": {line: [cpu_time(line, path) for path in paths] for line in COMMANDS}}


def render(results: Json) -> str:
    def cell(pair: list[float | None]) -> str:
        return " / ".join("none" if it is None else f"{it * 1e3:,.0f}" for it in pair) if any(pair) else ""

    sizes = ["MB of input", *(" / ".join(f"{size / 1e6:.1f}" for size in it["bytes"]) for it in results.values())]
    rows = ([f"`{line}`", *(cell(it["seconds"][line]) for it in results.values())] for line in COMMANDS)
    return table(" | ".join(["command", *results]), [sizes, *rows])


PARTS = {"sweep": Part(for_each(FORMATS, sweep), render)}

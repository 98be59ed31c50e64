"""Gathers the notices that must go with the program, which holds other people's code."""

from collections import defaultdict
from pathlib import Path
from typing import Any

PREFIXES = ("licen", "copying", "copyright", "notice", "unlicense")

Json = dict[str, Any]


def linked(metadata: Json) -> list[Json]:
    """The crates of the program and of its component, from `cargo metadata`. Macros and build scripts leave none."""
    packages = {package["id"]: package for package in metadata["packages"]}
    nodes = {node["id"]: node for node in metadata["resolve"]["nodes"]}
    # A member that has only tests is no part of either.
    queue = [
        key for key in metadata["workspace_members"] if any("lib" in it["kind"] for it in packages[key]["targets"])
    ]
    found = set()
    while queue:
        key = queue.pop()
        if key not in found and all("proc-macro" not in target["kind"] for target in packages[key]["targets"]):
            found.add(key)
            queue += [dep["pkg"] for dep in nodes[key]["deps"] if any(use["kind"] is None for use in dep["dep_kinds"])]
    return [packages[key] for key in sorted(found - set(metadata["workspace_members"]))]


def notices(metadata: Json, root: Path) -> str:
    """A list of all parts with their licences, and then each distinct text once."""
    lines = ["The program holds Rust's standard library (MIT OR Apache-2.0), d3-hierarchy (ISC) and these crates.", ""]
    users = defaultdict(list)
    users[(root / "src/report/html/d3-hierarchy.LICENSE").read_text("utf-8").strip()].append("d3-hierarchy")
    for crate in linked(metadata):
        name = f"{crate['name']} {crate['version']}"
        lines.append(f"{name}: {crate['license']}, {crate['repository'] or 'on crates.io'}")
        for path in sorted(Path(crate["manifest_path"]).parent.iterdir()):
            if path.is_file() and path.name.lower().startswith(PREFIXES):
                users[path.read_text("utf-8", "replace").strip()].append(name)
    for text, names in users.items():
        lines += ["", "=" * 80, ", ".join(dict.fromkeys(names)), "=" * 80, text]
    return "\n".join(lines) + "\n"

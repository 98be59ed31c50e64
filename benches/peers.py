"""Builds `hints`, and gets the programs and real inputs that it is measured on."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path

from measure import Command, Json

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("HINTS_TOOLS", ROOT / "target/tools")).resolve()
POWERSHELL = TOOLS / "powershell/powershell"
DOTNET = TOOLS / "dotnet/lib/dotnet"
NODE = TOOLS / "node24/bin/node"
PACKAGES = TOOLS / "workloads/node_modules"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT, stdout=2)


def output(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def lines(*command: str | Path) -> list[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


@cache
def hints() -> Path:
    if given := os.environ.get("HINTS"):
        return Path(given).resolve()
    run(ROOT / ".ci/install", "long")
    run("cargo", "build", "--release")
    return ROOT / "target/release/hints"


def report(*words: str | Path) -> Json:
    """What a command of `hints` says in JSON."""
    result: Json = json.loads(output(hints(), *words, "--format=json"))
    return result


@cache
def native() -> Path:
    """The decoders without the sandbox, built with the component's own profile."""
    if given := os.environ.get("HINTS_NATIVE"):
        return Path(given).resolve()
    run("cargo", "build", "--profile=guest", "--package=hints-guest", "--example=native")
    return ROOT / "target/guest/examples/native"


def wasm_tools() -> Path:
    if found := shutil.which("wasm-tools"):
        return Path(found)
    root = TOOLS / "wasm-tools"
    if not (root / "bin/wasm-tools").exists():
        features = ["--no-default-features", "--features=strip,validate,component"]
        run("cargo", "install", "wasm-tools", "--locked", "--root", root, *features)
    return root / "bin/wasm-tools"


def npm_package(name: str) -> Path:
    """Installs NAME@VERSION in a folder of its own."""
    folder = TOOLS / "releases" / name.replace("/", "+")
    # npm writes this file last.
    if not (folder / "package-lock.json").exists():
        run(
            "npm",
            "install",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--loglevel=error",
            "--prefix",
            folder,
            name,
        )
    return folder


def duckdb() -> Path:
    return next(npm_package("@duckdb/duckdb-wasm@1.32.0").rglob("duckdb-eh.wasm"))


def spark_jars() -> Path:
    """The 252 jars of pyspark 3.5.3."""
    folder = TOOLS / "pyspark"
    if not folder.exists():
        run(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", TOOLS, "pyspark==3.5.3")
        with tarfile.open(archive := TOOLS / "pyspark-3.5.3.tar.gz") as package:
            draft = TOOLS / "pyspark.new"
            draft.mkdir(exist_ok=True)
            for member in package:
                if "/deps/jars/" in member.name and (content := package.extractfile(member)):
                    (draft / Path(member.name).name).write_bytes(content.read())
        draft.rename(folder)
        archive.unlink()
    return folder


def node_library(release: int) -> Path:
    return max((TOOLS / f"node{release}/lib").glob("libnode.so*"), key=lambda path: path.lstat().st_size)


def jmods() -> list[Path]:
    return sorted(Path(shutil.which("javac") or "javac").resolve().parents[1].glob("jmods/*.jmod"))


@cache
def asm_walk() -> Command:
    exports = ["--add-exports", "java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED"]
    run("javac", *exports, "-d", TOOLS / "asm-walk", ROOT / "benches/AsmWalk.java")
    return ["java", *exports, "-cp", TOOLS / "asm-walk", "AsmWalk"]


def framework() -> list[Path]:
    return sorted(DOTNET.glob("shared/Microsoft.NETCore.App/10.*/*.dll"))


@cache
def metadata_walk() -> Command:
    program = TOOLS / "metadata-walk/walk.dll"
    run(ROOT / ".ci/csharp", program, ROOT / "benches/MetadataWalk.cs")
    return [DOTNET / "dotnet", program]


def powershell_profile(home: Path) -> Path:
    """The JIT profile that PowerShell records of its own start."""
    settings = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "COMPlus_MultiCoreJitMinNumCpus": "1"}
    settings |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    command: Command = [POWERSHELL / "pwsh", "-NoProfile", "-NonInteractive", "-Command", "Start-Sleep 1"]
    subprocess.run(command, check=True, env=os.environ | settings)
    return home / "powershell/StartupProfileData-NonInteractive"

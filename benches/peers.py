"""Builds `hints`, and gets the programs and real inputs that it is measured on."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from measure import Command

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("HINTS_TOOLS", ROOT / "target/tools"))
POWERSHELL = TOOLS / "powershell/powershell"
DOTNET = TOOLS / "dotnet/lib/dotnet"
ORACLE = TOOLS / "dotnet-oracle/oracle.dll"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT, stdout=2)


def output(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def lines(*command: str | Path) -> list[str]:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


@cache
def hints() -> Path:
    run(ROOT / ".ci/install", "long")
    run("cargo", "build", "--release")
    return ROOT / "target/release/hints"


@cache
def native() -> Path:
    """The decoders without the sandbox, built with the component's own profile."""
    run("cargo", "build", "--profile=guest", "--package=hints-guest", "--example=native")
    return ROOT / "target/guest/examples/native"


def wasm_tools() -> Path:
    root = TOOLS / "wasm-tools"
    if not root.exists() or "validate" not in " ".join(lines(root / "bin/wasm-tools", "--help")):
        features = ["--no-default-features", "--features=strip,validate,component"]
        run("cargo", "install", "wasm-tools", "--locked", "--root", root, *features)
    return root / "bin/wasm-tools"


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

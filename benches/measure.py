"""Runs commands in turn, and keeps the median of what each cost."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# Rounds go on until this many seconds have passed, within these bounds.
SECONDS, FEWEST_ROUNDS, MOST_ROUNDS = 5, 5, 41


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory: float

    def __str__(self) -> str:
        return f"{self.wall * 1e3:,.0f} / {self.cpu * 1e3:,.0f} ms, {self.memory / 1e6:,.0f} MB"

    def over(self, other: "Cost") -> "Cost":
        return Cost(self.wall / other.wall, self.cpu / other.cpu, self.memory / other.memory)


def once(command: Command, remove: Path | None) -> Cost:
    # Writing over a file costs the freeing of its pages, and on ext4 a flush.
    if remove:
        remove.unlink(missing_ok=True)
    with tempfile.TemporaryFile() as errors, tempfile.NamedTemporaryFile("r") as peak:
        started = time.perf_counter()
        # A direct child's peak would include that of Python, which it starts as.
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        child = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            raise SystemExit(f"{command[:6]} failed:\n{errors.read().decode(errors='replace')}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024)


def in_turn(*commands: Command, remove: Path | None = None) -> list[Cost]:
    """The first round only warms the caches, unless it is so long that they do not matter."""
    # The inputs that were just made would otherwise go to disk during the rounds.
    os.sync()
    started = time.perf_counter()
    rounds = [[once(command, remove) for command in commands]]
    if time.perf_counter() - started < 15:
        started, rounds = time.perf_counter(), []
        while len(rounds) < FEWEST_ROUNDS or (time.perf_counter() - started < SECONDS and len(rounds) < MOST_ROUNDS):
            rounds.append([once(command, remove) for command in commands])
    return [
        Cost(
            statistics.median(cost.wall for cost in costs),
            statistics.median(cost.cpu for cost in costs),
            statistics.median(cost.memory for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]

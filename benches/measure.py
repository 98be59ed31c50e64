"""Runs commands in turn, and makes tables of what they cost."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import stats

Command = Sequence[str | Path]
Json = dict[str, Any]
# For each quantity, its value in each round.
Samples = dict[str, list[float]]
Step = Callable[[Path], Any]

most_rounds = stats.ROUNDS


class Part(NamedTuple):
    """One table of the page. Each step gets a scratch folder and returns JSON, which `render` gets by the step's name."""

    steps: Mapping[str, Step]
    render: Callable[[Json], str]


class Failed(RuntimeError):
    def __init__(self, command: Command, status: int, errors: str) -> None:
        super().__init__(f"{command[:6]} exited with {status}:\n{errors}")
        self.status = status


def for_each(names: Iterable[str], step: Callable[[str, Path], Any]) -> dict[str, Step]:
    return {name: partial(step, name) for name in names}


def cost(command: Command, remove: Path | None = None) -> dict[str, float]:
    # Writing over a file costs the freeing of its pages, and on ext4 a flush.
    if remove:
        remove.unlink(missing_ok=True)
    with tempfile.TemporaryFile() as errors, tempfile.NamedTemporaryFile("r") as peak:
        started = time.perf_counter()
        # A direct child's peak would include that of Python, which it starts as.
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        child = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        clock = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            raise Failed(command, child.returncode, errors.read().decode(errors="replace"))
        return {"clock": clock, "cpu": usage.ru_utime + usage.ru_stime, "memory": int(peak.read()) * 1024}


def in_turn(
    *commands: Command,
    sample: Callable[[Command], dict[str, float]] = cost,
    rounds: int = stats.ROUNDS,
    uncounted: int = 1,
) -> list[Samples]:
    """The uncounted rounds warm the caches. Each round starts with another command."""
    # The inputs that were just made would otherwise go to disk during the rounds.
    os.sync()
    samples: list[Samples] = [{} for _ in commands]
    for number in range(-uncounted, min(rounds, most_rounds)):
        for turn in range(len(commands)):
            index = (number + turn) % len(commands)
            for quantity, value in sample(commands[index]).items():
                if number >= 0:
                    samples[index].setdefault(quantity, []).append(value)
    return samples


def table(titles: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [f"| {titles} |", "|---" * (titles.count("|") + 1) + "|", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join(lines)


class Row(NamedTuple):
    work: str
    beside: str
    ours: Samples
    theirs: Samples

    def cells(self) -> list[str]:
        clock, cpu = (stats.ratio(self.ours[it], self.theirs[it]) for it in ("clock", "cpu"))
        memory = " / ".join(f"{stats.median(side['memory']) / 1e6:,.0f}" for side in (self.ours, self.theirs))
        ms = f"{stats.median(self.ours['clock']) * 1e3:,.0f}"
        return [self.work, ms, self.beside, stats.shown(clock), f"{cpu['median']:.2f}", memory]


def render_costs(results: Json) -> str:
    return table(
        "work | ms | beside | clock | CPU | MB", (Row(*it).cells() for rows in results.values() for it in rows)
    )


def costs(*steps: Callable[[Path], list[Row]]) -> Part:
    """A table in which each row compares two commands."""
    return Part({step.__name__: step for step in steps}, render_costs)

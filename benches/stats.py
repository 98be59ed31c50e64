"""The statistics of all samples that `hints bench` and `hints optimize` do not summarize themselves."""

from collections.abc import Iterable
from statistics import geometric_mean, median

__all__ = ["geometric_mean", "median", "ratio", "shown"]

# The fewest whose lowest and highest hold the true median between them with 99% confidence, as in `hints bench`.
ROUNDS = 8

Estimate = dict[str, float]


def ratio(ours: Iterable[float], theirs: Iterable[float]) -> Estimate:
    """Of the ratios within each round, in the form that `hints bench --format json` has."""
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    return {"median": median(ratios), "low": min(ratios), "high": max(ratios)}


def shown(estimate: Estimate) -> str:
    return "{median:.2f} ({low:.2f} to {high:.2f})".format(**estimate)

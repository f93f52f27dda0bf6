"""The papers' experiments: each is a sweep, with its own figures and a printed summary."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .. import _core
from .._base.executors import Progress, Workers
from .._base.options import suggesting
from .._base.settings import plain
from .._experiments.sweep import SweepResult, run_study
from . import activation_search, activation_study, sorn_study
from .context import Context

_PRESENTERS: dict[str, Callable[[Context], str]] = {
    "activations": activation_study.activations,
    "swish": activation_study.against_size,
    "shifted-tanh": activation_study.against_size,
    "curvature": activation_study.against_measure,
    "entropy": activation_study.against_measure,
    "activation-search": activation_search.gains,
    "sorn-thresholds": sorn_study.thresholds,
    "sorn-counting": sorn_study.counting,
    "sorn-occluder": sorn_study.occluder,
    "sorn-ablations": sorn_study.ablations,
}


@dataclasses.dataclass(frozen=True, repr=False)
class Reproduction(SweepResult):
    report: str
    """The findings as text, beside the paper's where it gives numbers."""

    def __repr__(self) -> str:
        return self.report


@suggesting
def reproduce(
    name: str,
    folder: str | os.PathLike[str],
    *,
    trials: int | None = None,
    seed: int = 0,
    full: bool = False,
    protocol: str | None = None,
    settings: Mapping[str, Any] | None = None,
    threads: int = 0,
    executor: Workers | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Run one of the papers' experiments, and write its tables and figures to `folder`.

    Args:
        name: "activations", "swish", "shifted-tanh", "curvature", "entropy", "activation-search",
            "sorn-thresholds", "sorn-counting", "sorn-occluder" or "sorn-ablations".
        full: The paper's whole grid, where the default is a coarser one.
        protocol: For the activation study: "tutorial", the default, or "literal".
        settings: Fixes any setting of a sweep, such as the ridge, or replaces an axis.
        threads, executor, progress: As in `sweep`.
    """
    _core.find_name("experiment of the papers", name, list(_PRESENTERS))
    options = plain(
        {"trials": trials, "seed": seed, "full": full, "protocol": protocol, "settings": settings}
    )

    def run(study: str, into: Path) -> SweepResult:
        return run_study(_core.paper_study(study, options), into, threads, executor, progress)

    result = run(name, Path(folder))
    report = _PRESENTERS[name](Context(result, options, run))
    return Reproduction(result.folder, result.axes, result.measures, report)

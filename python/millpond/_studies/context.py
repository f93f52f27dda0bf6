import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .._experiments.sweep import SweepResult
from ..plot._style import save


@dataclasses.dataclass(frozen=True)
class Context:
    """What the code that presents an experiment is given."""

    result: SweepResult
    options: dict[str, Any]
    run: Callable[[str, Path], SweepResult]
    """Runs a further study, by name, into a folder."""

    def save(self, figure: Figure, name: str) -> None:
        save(figure, self.result.folder / f"{name}.png")

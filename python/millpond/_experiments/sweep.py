import dataclasses
import functools
import pickle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _core
from .._base.executors import Pool, Progress, Workers

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True, repr=False)
class SweepResult:
    """A finished sweep. The tables are DataFrames, read from its folder."""

    folder: Path
    axes: list[str]
    measures: list[str]

    @property
    def summary(self) -> "pd.DataFrame":
        """A row for each point: means, standard errors and counts of failures."""
        return self._table("summary.csv")

    @property
    def trials(self) -> "pd.DataFrame":
        """A row for each trial."""
        return self._table("trials.csv")

    @property
    def histogram(self) -> "pd.DataFrame":
        """The density of the activation's inputs at each point, if it was measured."""
        return self._table("histogram.csv")

    def __repr__(self) -> str:
        return f"The sweep in {self.folder}:\n{self.summary.to_string(index=False, max_rows=30)}"

    def _table(self, name: str) -> Any:
        import pandas as pd

        return pd.read_csv(self.folder / name)


def run_study(
    study: dict[str, Any], folder: Path, threads: int, executor: Any, progress: Progress | None
) -> SweepResult:
    opened = _core.Sweep(study, folder)
    try:
        grid = opened.grid()
        if executor is None:
            opened.run(threads, progress)
        else:
            _run_on(executor, opened, progress)
    finally:
        opened.close()  # a traceback that keeps it alive must not keep the folder locked
    return SweepResult(folder, list(grid.study()["grid"]), grid.measures())


def _run_on(executor: Workers, opened: Any, progress: Progress | None) -> None:
    grid = opened.grid()
    study = grid.study()
    done, total = opened.trials_done(), grid.points() * study["trials"]
    pending = (index for index in range(grid.batches()) if not opened.is_done(index))
    for index, results in Pool(executor, study).completed(_run_batch, pending):
        opened.record(index, results)
        done = min(done + len(results), total)
        if progress:
            progress(done, total)
    opened.write_tables()


def _run_batch(study: bytes, index: int) -> Any:
    return _grid(study).run_batch(index)


@functools.lru_cache(maxsize=1)
def _grid(study: bytes) -> Any:
    """So that a worker checks the grid once, not for every batch."""
    return _core.Grid.create(pickle.loads(study))

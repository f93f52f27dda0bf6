import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._base.executors import Progress, Workers
from .._base.options import require_known, suggesting
from .._base.settings import plain
from .._data.files.source import as_text, read_bytes
from .._data.series import as_rows
from .._experiments.sweep import SweepResult, run_study


@suggesting
def sweep(
    study: Mapping[str, Any] | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    threads: int = 0,
    executor: Workers | None = None,
    progress: Progress | None = None,
) -> SweepResult:
    """Run trials over a grid of settings, and write tables and a plot to `folder`.

    Results are on disk as they complete. However it is stopped, the same call carries on, and ends
    with the same bytes, on any number of threads or workers.

    Args:
        study: A TOML file, or the same keys as a dict, where "series" may hold an array.
        threads: At most this many; 0 means every core.
        executor: A Dask client or a concurrent.futures.Executor to run the trials on.
        progress: Called with the trials done and the total.

    >>> import tempfile
    >>> study = {"trials": 2, "settings": {"ridge": 1e-9}, "grid": {"units": [20, 40]}}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sweep(study, folder).summary["units"].tolist()
    [20, 40]
    """
    from .. import plot

    result = run_study(_plain_study(study), Path(folder), threads, executor, progress)
    plot._style.save(plot.sweep(result), result.folder / "plot.png")
    return result


def _plain_study(study: Mapping[str, Any] | str | os.PathLike[str]) -> dict[str, Any]:
    base = Path()
    if not isinstance(study, Mapping):
        base, study = Path(study).parent, _read_toml(Path(study))
    keys = dict(study)
    require_known(
        keys, ["experiment", "trials", "seed", "measures", "protocol", "settings", "grid", "series"]
    )
    if isinstance(series := keys.get("series"), str | os.PathLike):
        series = {"file": series}
    if isinstance(series, Mapping):
        from .._data.files.reader import read_table

        options = dict(series)
        if "file" not in options:
            raise ValueError("the series of a study needs a 'file'")
        series = read_table(base / options.pop("file"), **options)
    if series is not None:
        keys["series"] = as_rows("series", series)
    result: dict[str, Any] = plain(keys)
    return result


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        study = tomllib.loads(as_text(read_bytes(path)))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"cannot read {path} as TOML: {error}") from None
    if not study:
        raise ValueError(f"{path} is empty")
    return study

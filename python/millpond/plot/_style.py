import functools
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from .. import _core

DARK, ACCENT, SECOND, FAINT = "#33404d", "#d95f02", "#1b78b5", "#9aa5af"

_COLOURS = [SECOND, ACCENT, "#1b9e77", "#7570b3", "#e7298a", "#a6761d", DARK]
_STYLE: Any = {
    "text.parse_math": False,  # users' names stay text, whatever dollar signs they hold
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.prop_cycle": f"cycler(color={_COLOURS})",
    "font.size": 9.5,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
}

Arguments = ParamSpec("Arguments")


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draws in the package's style, leaving the user's own settings as they were."""

    @functools.wraps(draw)
    def in_style(*arguments: Any, **keywords: Any) -> Figure:
        with matplotlib.rc_context(_STYLE):
            return draw(*arguments, **keywords)

    return in_style


class Picture(Figure):
    """A figure that needs no display. A notebook shows it even if pyplot was never imported."""

    def __init__(self, size: tuple[float, float]) -> None:
        super().__init__(figsize=size, layout="constrained", dpi=130)

    def _repr_png_(self) -> bytes:
        return _rendered(self, "png")


def _rendered(figure: Figure, form: str) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=form)
    return picture.getvalue()


def panels(rows: int, columns: int, size: tuple[float, float], **shared: Any) -> tuple[Figure, Any]:
    """A figure, and its axes as a flat array."""
    figure = Picture(size)
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def picture_format(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lstrip(".").lower() or "png"
    _core.find_name(
        "picture format",
        suffix,
        [f for f in FigureCanvasBase.get_supported_filetypes() if f != "pgf"],
    )
    return suffix


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Replaces the file in one step."""
    _core.write_file(path, _rendered(figure, picture_format(path)))

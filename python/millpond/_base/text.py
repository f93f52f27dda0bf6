"""Numbers and tables as plain text."""

import math
from collections.abc import Sequence


def mean_and_error(mean: float, standard_error: float) -> str:
    return f"{mean:.2f}" + ("" if math.isnan(standard_error) else f" ± {standard_error:.2f}")


def table_text(rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns: the first to the left, the rest to the right."""
    cells = [
        [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )

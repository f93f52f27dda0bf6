"""Where results go. Nothing is lost: not what a file held, nor the end of what is written."""

import errno
import os
from pathlib import Path
from typing import Any

_STANDARD_OUTPUT = 1


def require_writable(
    outputs: list[Path | None],
    inputs: list[str | Path | None],
    pictures: list[Path | None] | None = None,
) -> None:
    """Refuses, before any work, an output that cannot be written or would replace an input."""
    taken = {
        Path(path).resolve(): "an input" for path in inputs if path not in (None, "-") and path
    }
    for path in filter(None, pictures or []):
        from ..plot._style import picture_format

        picture_format(path)
    for path in filter(None, outputs):
        if str(path) == "-" or (path.exists() and not (path.is_file() or path.is_dir())):
            continue  # writing to a device or a pipe replaces nothing
        target = path.resolve()
        if target in taken:
            raise ValueError(f"{path} is {taken[target]} of this command too; choose another name")
        taken[target] = "another output"
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder", path)
        if not target.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, "its folder does not exist", path)
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise PermissionError(errno.EACCES, "it may not be written", path)


def write_table(frame: Any, output: Path | None) -> None:
    from .. import _core
    from .._data.files.writer import as_named, to_csv

    if output is None or str(output) == "-":
        emit(to_csv(frame))
    else:
        _core.write_file(output, as_named(frame, output))


def emit(contents: bytes | str) -> None:
    """To standard output: all of it, or else an OSError. Unbuffered, sys.stdout may stop short."""
    with open(_STANDARD_OUTPUT, "wb", closefd=False) as stream:
        stream.write(
            contents if isinstance(contents, bytes) else f"{contents}\n".encode(errors="replace")
        )

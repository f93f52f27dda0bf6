"""Reports and progress, on standard error."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator


def printable(text: str) -> str:
    """Control characters from a user's file are shown, not obeyed."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def report(text: str) -> None:
    if sys.stderr is not None:  # or, with it closed, print would take standard output
        print(printable(text), file=sys.stderr)


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A callback that draws a bar with the time left, if standard error is a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    columns = (
        progress.TextColumn(label, markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "left",
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)

        def show(done: int, total: int) -> None:
            if bar.tasks[0].total != total:  # work found already done says nothing of the pace
                bar.reset(task, total=total, completed=done)
            bar.update(task, completed=done)

        yield show

"""The `millpond` command. Heavy imports wait until a command runs, so that help is quick."""

import contextlib
import os
import sys
from typing import Annotated

import typer

from .._base.errors import Diverged
from . import (
    backtest,
    classify,
    demo,
    detect,
    forecast,
    generate,
    regress,
    sequence,
    smooth,
    sweep,
    tune,
)
from .output import emit
from .terminal import report

_INTERRUPTED = 130
_READER_GONE = 141  # as a shell reports for any command whose pipe is closed

app = typer.Typer(
    help="Forecast, classify, monitor and study time series with reservoir computing.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    demo.demo,
    generate.generate,
    forecast.forecast,
    tune.tune,
    backtest.backtest,
    smooth.smooth,
    detect.detect,
    regress.regress,
    classify.classify,
    sequence.sequence,
    sweep.sweep,
    sweep.reproduce,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from .._version import __version__

        emit(f"millpond {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Bad input exits with 2 and a message. A forecast that blows up exits with 1."""
    try:
        app(prog_name="millpond")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            os._exit(_READER_GONE)
        if stop.code == _INTERRUPTED:
            os._exit(_INTERRUPTED)  # an ordinary exit would wait for a LAPACK call to finish
        raise
    except Diverged as error:
        _fail(str(error), 1)
    except OSError as error:
        where = "" if error.filename is None else f"{os.fsdecode(error.filename)}: "
        _fail(where + (error.strerror or str(error)), 2)
    except (ValueError, TypeError, MemoryError) as error:
        _fail(str(error) or "out of memory", 2)


def _fail(message: str, status: int) -> None:
    with contextlib.suppress(OSError):
        report(f"error: {message}")
    sys.stdout = None  # or what it could not write would fail again at exit, and change the status
    sys.exit(status)

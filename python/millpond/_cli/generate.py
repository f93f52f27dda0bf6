from typing import Annotated

from typer import Argument, Option

from .arguments import Output, Seed, Settings, parse_settings
from .output import require_writable, write_table


def generate(
    system: Annotated[
        str,
        Argument(
            help="lorenz, rossler, lorenz96, mackey-glass, kuramoto-sivashinsky, henon or narma."
        ),
    ],
    steps: Annotated[int, Option(min=1, help="The number of rows.")] = 6000,
    dt: Annotated[
        float | None, Option(help="The time between rows; each system has a default.")
    ] = None,
    seed: Seed = 0,
    output: Output = None,
    settings: Settings = None,
) -> None:
    """Write a benchmark series as CSV, with numbers that read back exactly.

    \b
      millpond generate lorenz --steps 6000 --dt 0.02 -o lorenz.csv
    """
    import pandas as pd

    from .. import _core
    from .._base.settings import plain

    require_writable([output], [])
    options = {"seed": seed} | ({} if dt is None else {"dt": dt}) | parse_settings(settings)
    trajectory = _core.generate(system.replace("-", "_"), plain(steps, "steps"), plain(options))
    write_table(pd.DataFrame(trajectory.take_rows(), columns=trajectory.channels), output)

import dataclasses

from .reservoir import Reservoir


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Window(Reservoir, kind="window"):
    """A long delay line, for long horizons and many columns or series.

    A `Forecaster` reads all of its `direct_steps` from it, by readouts that every column and every
    series share. To other tasks its features are just the latest rows.

    Args:
        rows: Its length.
        units: Random tanh units on the window, beside the window itself.
        season: The mean shape over this many steps is taken off, and put back in the forecast.
        experts: At most so many readouts, each for windows that are alike in how rough and
            seasonal they are.
        adapts: Measure each window from its latest level and in its own size, and fit absolute
            errors. Otherwise it is measured from its mean, by least squares.
    """

    rows: int = 96
    units: int = 300
    season: int = 1
    experts: int = 8
    adapts: bool = True
    seed: int = 0

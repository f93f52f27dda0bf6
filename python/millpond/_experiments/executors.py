"""Hands work to a Dask cluster, or to any concurrent.futures.Executor."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Progress = Callable[[int, int], object]

_MOST_IN_FLIGHT = 512  # keeps a large cluster busy, and memory flat


def as_executor(executor: Any) -> Executor:
    if hasattr(executor, "get_executor"):  # a Dask client, which reruns the tasks of a lost worker
        executor = executor.get_executor(pure=False)
    if not isinstance(executor, Executor):
        raise TypeError(f"executor must be a Dask client or an Executor, got {executor!r}")
    return executor


def completed(
    executor: Executor, function: Callable[..., Any], shared: Any, items: Iterable[Item]
) -> Iterator[tuple[Item, Any]]:
    """Each item with `function(shared, item)`, as they finish."""
    waiting = iter(items)
    running: dict[Future[Any], Item] = {}
    try:
        while True:
            for item in itertools.islice(waiting, _MOST_IN_FLIGHT - len(running)):
                running[executor.submit(function, shared, item)] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()


@contextlib.contextmanager
def cluster(address: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at `address`; None if there is no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install 'millpond[dask]'") from None
    with Client(address, timeout=10, set_as_default=False) as client:
        yield client

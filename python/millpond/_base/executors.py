"""Hands work to a Dask cluster, or to any concurrent.futures.Executor."""

import contextlib
import functools
import itertools
import logging
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from typing import Any, Protocol, TypeVar

from . import kinds

Item = TypeVar("Item")
Progress = Callable[[int, int], object]

_MOST_IN_FLIGHT = 512  # keeps a large cluster busy, and memory flat


class DaskClient(Protocol):
    def get_executor(self, **options: Any) -> Any: ...


Workers = Executor | DaskClient


class Pool:
    """Workers that all need the same `shared` data. A Dask cluster is sent it once."""

    def __init__(self, workers: Any, shared: Any) -> None:
        # The classes travel as themselves, since only the executor knows how to send their code.
        self._shared: Any = (kinds.named_in(shared), pickle.dumps(shared))
        self._client = workers if hasattr(workers, "get_executor") else None
        self._executor = workers.get_executor(pure=False) if self._client else workers
        if not isinstance(self._executor, Executor):
            raise TypeError(f"executor must be a Dask client or an Executor, got {workers!r}")
        if self._client:  # as a task, and not scattered, so that it outlives a lost worker
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._shared = self._client.submit(
                    functools.partial(tuple, self._shared), pure=False
                )

    def completed(
        self, function: Callable[[bytes, Item], Any], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Any]]:
        """Each item with `function(pickled shared data, item)`, as they finish."""
        waiting = iter(items)
        running: dict[Future[Any], Item] = {}
        try:
            while True:
                for item in itertools.islice(waiting, _MOST_IN_FLIGHT - len(running)):
                    running[self._executor.submit(_call, function, self._shared, item)] = item
                if not running:
                    return
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
                self._require_scheduler()
        except (Exception, CancelledError) as error:
            self._require_scheduler(error)
            raise
        finally:
            for future in running:
                future.cancel()

    def _require_scheduler(self, error: BaseException | None = None) -> None:
        is_cancelled = isinstance(error, CancelledError)
        if self._client and (is_cancelled or self._client.status != "running"):
            raise ConnectionError("the Dask scheduler was lost, or cancelled the work") from None
        if type(error).__name__ == "KilledWorker":
            raise ChildProcessError(
                "a task killed its Dask workers, as one too large for them does"
            ) from error


def _call(
    function: Callable[[bytes, Item], Any], shared: tuple[list[type], bytes], item: Item
) -> Any:
    kinds.register(shared[0])
    return function(shared[1], item)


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
    logging.disable(logging.ERROR)  # what it logs comes as exceptions too
    with Client(address, timeout=10, set_as_default=False) as client:
        yield client

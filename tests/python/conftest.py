import signal
import subprocess
import sys
from pathlib import Path

import hypothesis
import millpond as mp
import pytest

hypothesis.settings.register_profile(
    "quick", max_examples=25, deadline=None, derandomize=True, database=None
)
hypothesis.settings.load_profile("quick")


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, and child processes would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def lorenz():
    series = mp.systems.lorenz(3000)
    series.flags.writeable = False
    return series


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the checkout, in ../shared/data")
    return folder


@pytest.fixture
def read(tmp_path):
    def from_contents(contents, **options):
        path = tmp_path / "table"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return mp.read_table(path, **options)

    return from_contents


@pytest.fixture
def command(tmp_path):
    """Runs `millpond` in an empty folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        line = [sys.executable, "-m", "millpond", *map(str, arguments)]
        result = subprocess.run(
            line, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False, **options
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture
def new_process(tmp_path):
    """Runs Python code in an empty folder, and returns what it printed."""

    def run(code):
        line = [sys.executable, "-c", f"import numpy as np, millpond as mp\n{code}"]
        result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run

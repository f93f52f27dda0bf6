"""Output loses nothing: not what a file held, nor the end of what is written."""

import functools
import os
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import millpond as mp
import numpy as np
import pandas as pd
import pytest

GENERATE = [sys.executable, "-m", "millpond", "generate", "henon", "--steps"]


@pytest.mark.parametrize(
    "name", ["/dev/stdout", "/proc/self/fd/1", "/dev/fd/{}", "link", "log", "-"]
)
def test_a_stream_that_appends_is_appended_to(name, command, tmp_path):
    (tmp_path / "link").symlink_to("/dev/stdout")
    (tmp_path / "log").write_text("before\n")
    with (tmp_path / "log").open("a") as log:
        words = [*GENERATE, "3", "-o", name.format(log.fileno())]
        stdout = subprocess.DEVNULL if "{}" in name else log
        subprocess.run(words, cwd=tmp_path, stdout=stdout, pass_fds=[log.fileno()], check=True)
        log.write("after\n")
    assert (tmp_path / "log").read_text() == f"before\n{command(*GENERATE[3:], 3).stdout}after\n"


def test_a_named_pipe_and_a_link_stay_what_they_are(tmp_path):
    model, pipe, link = mp.OnlineRegressor(mp.ESN(200)), tmp_path / "pipe", tmp_path / "link"
    os.mkfifo(pipe)
    link.symlink_to("not yet there")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        model.save(pipe)
    model.save(link)
    assert (pipe.is_fifo(), link.is_symlink()) == (True, True)
    assert received.result() == (tmp_path / "not yet there").read_bytes()


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", [[*GENERATE, "40"], [*GENERATE[:3], "--version"]])
def test_a_short_write_fails_once(unbuffered, words, tmp_path):
    with (tmp_path / "out").open("w") as file:
        done = subprocess.run(
            words,
            stdout=file,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (9, 9)),
            check=False,
        )
    assert (done.returncode, done.stderr) == (2, b"error: File too large\n")


@pytest.mark.parametrize("words", [["9999"], ["9999", "-o", "/dev/stdout"], ["9", "--help"]])
def test_a_closed_pipe_ends_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(GENERATE + words, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")


def test_saves_to_one_path_each_leave_a_whole_file(tmp_path):
    def save_and_load(units):
        mp.ESN(units).stream(1).save(tmp_path / "model")
        return len(mp.load(tmp_path / "model").state)

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(save_and_load, [100, 200, 300] * 40)) <= {100, 200, 300}
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_the_drafts_of_killed_saves_do_not_pile_up(tmp_path):
    code = (
        "import resource, signal, sys, millpond as mp; stream = mp.ESN(99).stream(1);"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL);"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0));"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)); stream.save(sys.argv[1])"
    )
    for name in "ab":
        killed = subprocess.run([sys.executable, "-c", code, name], cwd=tmp_path, check=False)
        assert (killed.returncode, len(list(tmp_path.iterdir()))) == (-signal.SIGXFSZ, 1)
    mp.ESN(9).stream(1).save(tmp_path / "c")
    assert [path.name for path in tmp_path.iterdir()] == ["c"]


def test_a_stream_that_is_saved_as_it_runs_is_at_one_of_its_steps(tmp_path):
    reservoir, inputs = mp.ESN(400), np.random.default_rng(0).normal(size=(5000, 1))
    steps = {row.tobytes() for row in reservoir.run(inputs)} | {bytes(3200)}
    stream = reservoir.stream(1)
    runner = threading.Thread(target=lambda: list(map(stream.run, np.split(inputs, 10))))
    runner.start()
    for _ in range(10):
        stream.save(tmp_path / "stream")
        assert mp.load(tmp_path / "stream").state.tobytes() in steps
    runner.join()


@pytest.mark.parametrize("name", ["out.csv.gz", "out.zip", "out.parquet", "out.xlsx"])
def test_a_file_is_of_the_kind_that_its_name_says(name, command, tmp_path):
    command(*GENERATE[3:], 30, "-o", name)
    read = {"parquet": pd.read_parquet, "xlsx": pd.read_excel}.get(name.split(".")[-1], pd.read_csv)
    np.testing.assert_allclose(read(tmp_path / name), mp.systems.henon(30), rtol=1e-13)

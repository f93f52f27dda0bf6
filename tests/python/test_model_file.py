import pickle
import re
import zlib

import millpond as mp
import numpy as np
import pytest


@pytest.fixture
def model(lorenz):
    return mp.Forecaster(mp.ESN(40, "rrelu(bound=5)"), noise=1e-3).fit(lorenz[:500])


def test_a_new_process_continues_exactly(model, tmp_path, new_process):
    model.save(tmp_path / "model")
    new_process("np.save('forecast', mp.load('model').forecast(50))")
    assert np.array_equal(np.load(tmp_path / "forecast.npy"), model.forecast(50))


def test_pickle_holds_the_bytes_of_the_file(model, tmp_path):
    model.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() in pickle.dumps(model)
    assert repr(pickle.loads(pickle.dumps(model))) == repr(model)
    assert (
        repr(pickle.loads(pickle.dumps(mp.Forecaster(ridge=2)))) == "Forecaster(ESN(), ridge=2.0)"
    )


def test_a_file_that_lacks_any_one_entry_is_refused_or_whole(lorenz, tmp_path):
    series = np.abs(lorenz[:400]) + 1
    long = {"id": np.arange(400) // 100, "x": series[:, 0]}
    stages = {"power": 0.5, "trend": "damped", "period": [4, 12], "confine": True}
    models = [
        mp.Forecaster(mp.ESN(5), drivers=[2], driver_units=5, **stages).fit(series),
        mp.Forecaster(mp.Window(12, 5), direct_steps=3).fit(series).stream(),
        mp.tune(series, units=5, trials=8, horizon=3).model,
        mp.Forecaster(mp.Embedding(3), filter=True, replay_after=5).fit(series),
        mp.tune(long, id="id", units=5).model,
        mp.Regressor(mp.Stack([mp.ESN(5), mp.NVAR()])).fit(series, series),
        mp.Classifier(mp.ESN(5)).fit(np.split(series, 8), [0, 1] * 4),
    ]
    path, refused = tmp_path / "model", 0
    for model in models:
        model.save(path)
        data = path.read_bytes()[:-4]
        for name in sorted(set(re.findall(rb"[a-z_]{4,}", data))):
            spoilt = data.replace(name, name[:-1] + b"Q")
            path.write_bytes(spoilt + zlib.crc32(spoilt).to_bytes(4, "little"))
            try:
                assert type(mp.load(path)) is type(model)
            except ValueError:
                refused += 1
    assert refused > 200


def test_damage_and_newer_versions_are_named(model, tmp_path):
    path = tmp_path / "model"
    model.save(path)
    data = path.read_bytes()

    def sealed(changed):
        return changed[:-4] + zlib.crc32(changed[:-4]).to_bytes(4, "little")

    assert sealed(data) == data
    for spoilt, message in (
        (data[:-100], "checksum"),
        (b"x,y\n1,2\n", "not a Millpond model"),
        (sealed(data.replace(b"version\x02", b"version\x03")), "version 3.*upgrade"),
        (sealed(data.replace(b"readout", b"readoff")), "damaged: 'readout' is missing"),
    ):
        path.write_bytes(spoilt)
        with pytest.raises(ValueError, match=message):
            mp.load(path)
    with pytest.raises(FileNotFoundError):
        mp.load(tmp_path / "absent")


def test_a_full_disk_leaves_the_old_file(model, tmp_path, new_process):
    model.save(tmp_path / "model")
    before = (tmp_path / "model").read_bytes()
    printed = new_process("""
import resource
other = mp.Forecaster(mp.ESN(99)).fit(mp.systems.lorenz(300))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
try:
    other.save('model')
except OSError as error:
    print(error.filename)""")
    assert printed == "model\n"
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]

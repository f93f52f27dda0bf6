import pickle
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

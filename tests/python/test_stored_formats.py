import json
import pickle
import runpy
import shutil
from pathlib import Path

import millpond as mp
import numpy as np
import pandas as pd
import pytest

FOLDER = Path(__file__).parents[1] / "fixtures" / "format-1"
RECIPE = runpy.run_path(str(FOLDER / "make.py"))


@pytest.mark.parametrize("name", RECIPE["USES"])
def test_a_version_1_model_gives_what_it_gave(name):
    result = RECIPE["USES"][name](mp.load(FOLDER / f"{name}.millpond"))
    expected = json.loads((FOLDER / "results.json").read_text())[name]
    np.testing.assert_allclose(np.ravel(result), expected, rtol=1e-8, atol=1e-10)


def test_version_1_pickles_open(new_process):
    path = FOLDER / "models.pickle"
    new_process(f"import pickle; pickle.load(open({str(path)!r}, 'rb'))")
    models = pickle.loads(path.read_bytes())
    for name, use in RECIPE["USES"].items():
        assert np.array_equal(use(models[name]), use(mp.load(FOLDER / f"{name}.millpond")))
    assert models["unfitted"].reservoir.units == 4
    assert models["activation"] == mp.Activation("swish(beta=0.5)")


def test_version_1_models_keep_their_names_and_times():
    recipe = runpy.run_path(str(FOLDER / "make_pickles.py"))
    models = pickle.loads((FOLDER / "models.pickle").read_bytes())
    for name, times in recipe["TIMES"].items():
        for model in (models[name], pickle.loads(pickle.dumps(models[name]))):
            forecast = model.forecast(20)
            assert (list(forecast), forecast.index.name) == (["b", "a"], times.name)
            assert forecast.index.to_list() == times[60:].to_list()
    frame = recipe["FRAME"]
    pd.testing.assert_series_equal(
        models["named"].predict(frame[["a", "b"]]), frame["a"].rename("y")
    )


def test_a_part_finished_version_1_sweep_is_resumed(tmp_path):
    done = []
    folder = shutil.copytree(FOLDER / "sweep", tmp_path / "old")
    resumed = mp.sweep(RECIPE["STUDY"], folder, progress=lambda count, _: done.append(count))
    assert done == [3, 4, 5, 6]
    pd.testing.assert_frame_equal(
        resumed.trials, mp.sweep(RECIPE["STUDY"], tmp_path / "new").trials
    )

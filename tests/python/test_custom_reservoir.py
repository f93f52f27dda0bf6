"""A reservoir written in Python goes wherever a built-in one does."""

import dataclasses
import inspect
import pickle
from concurrent.futures import ProcessPoolExecutor

import millpond as mp
import numpy as np
import pytest


@dataclasses.dataclass(frozen=True)
class Springs(mp.CustomReservoir):
    units: int = 20
    gain: float = 0.5
    shifts: tuple[int, ...] = (1,)
    seed: int = 0

    def build(self, inputs):
        random = np.random.default_rng(self.seed)
        return {
            "push": random.normal(size=(1, self.units, inputs + 1)).astype(np.float32) / 3,
            "neighbour": np.roll(np.arange(self.units), self.shifts[0]),
            "state": np.full(self.units, 0.25),
        }

    def step(self, weights, state, row):
        state[:] = self.gain * state[weights["neighbour"]]
        return np.tanh(state + weights["push"][0] @ np.append(row, 1))

    def search_ranges(self):
        return {"gain": (0.1, 0.9)}


WAVE = np.sin(np.arange(240) / 4)[:, None]
PIECES, LABELS = [np.sin(np.arange(15) * (1 + k % 2) / 2 + k) for k in range(12)], [0, 1] * 6


def test_it_runs_as_its_own_methods_say():
    springs = Springs()
    weights = springs.build(1)
    state, states = weights["state"].copy(), []
    for row in WAVE[:9]:
        states.append((state := springs.step(weights, state, row)).copy())
    assert np.array_equal(springs.run(WAVE[:9]), states)
    stack = mp.Stack([mp.NVAR(order=1), springs], "parallel")
    assert np.array_equal(stack.run(WAVE[:9])[:, 2:], states)
    assert np.array_equal(mp.Local(springs, 1, 0).run(WAVE[:9]), states)


USES = {
    "forecaster": (
        lambda r: mp.Forecaster(r).fit(WAVE[:200]),
        lambda m: m.forecast(40),
        WAVE[200:],
    ),
    "stream": (
        lambda r: mp.Forecaster(r).fit(WAVE[:200]).stream(),
        lambda m: m.forecast(40),
        WAVE[200:],
    ),
    "regressor": (
        lambda r: mp.Regressor(r).fit(WAVE, WAVE**2),
        lambda m: m.predict(WAVE)[50:],
        WAVE[50:] ** 2,
    ),
    "classifier": (
        lambda r: mp.Classifier(r).fit(PIECES, LABELS),
        lambda m: m.predict(PIECES),
        LABELS,
    ),
    "online": (mp.OnlineRegressor, lambda m: m.run(WAVE, -WAVE)[200:], -WAVE[200:]),
    "tuned": (
        lambda r: mp.tune(WAVE[:200], reservoir=r, trials=12, noise=0).model,
        lambda m: m.forecast(40),
        WAVE[200:],
    ),
}


@pytest.mark.parametrize("name", USES)
def test_it_serves_every_task_and_is_saved_with_no_code(name, tmp_path):
    make, use, truth = USES[name]
    model = make(Springs())
    model.save(tmp_path / "model")
    copies = mp.load(tmp_path / "model", kinds=[Springs]), pickle.loads(pickle.dumps(model))
    result = use(model)
    np.testing.assert_allclose(result, truth, atol=0.02)
    assert all(np.array_equal(use(copy), result) for copy in copies)
    assert b"tanh" not in (tmp_path / "model").read_bytes()
    with pytest.raises(ValueError, match=r"kinds=\[Springs\]"):
        mp.load(tmp_path / "model")


def test_another_process_gets_the_stored_weights_and_not_new_ones(new_process, tmp_path):
    model = mp.Forecaster(mp.Stack([Springs(), Springs()]), 1e-6).fit(WAVE)
    model.save(tmp_path / "model")
    source = inspect.getsource(Springs).replace("default_rng(self.seed)", "no_such_function()")
    code = (
        f"import dataclasses\n{source}\nprint(mp.load('model', kinds=[Springs]).forecast(1).item())"
    )
    assert float(new_process(code)) == model.forecast(1).item()


def test_its_options_are_tuned_and_swept(tmp_path):
    best = mp.tune(WAVE, targets=np.roll(WAVE, 2), reservoir=Springs(), trials=5, feedback=False)
    assert best.trials["gain"].nunique() > 2
    assert best.model.reservoir == Springs(gain=best.settings["gain"])
    study = {
        "trials": 2,
        "settings": {
            "reservoir": Springs(),
            "training_steps": 150,
            "forecast_steps": 20,
            "ridge": 1e-6,
        },
        "grid": {"units": {"from": 5, "to": 15, "count": 2}, "gain": [0.1, 0.3]},
        "measures": ["nrmse"],
    }
    here = mp.sweep(study, tmp_path / "here").trials
    assert here["nrmse"].nunique() == 8
    with ProcessPoolExecutor(1) as pool:
        assert here.equals(mp.sweep(study, tmp_path / "there", executor=pool).trials)


@pytest.mark.parametrize("kind", [ValueError, KeyError, FloatingPointError])
@pytest.mark.parametrize("method", ["build", "step"])
def test_an_exception_arrives_as_it_was_raised(kind, method, tmp_path):
    error = kind("the spring broke")

    def fail(*_):
        raise error

    broken = dataclasses.dataclass(frozen=True)(type("Broken", (Springs,), {method: fail}))()
    for job in (
        lambda: mp.Classifier(broken).fit(PIECES * 9, LABELS * 9),
        lambda: mp.tune(WAVE, reservoir=broken, trials=4),
        lambda: mp.sweep({"trials": 4, "settings": {"reservoir": broken}}, tmp_path / "sweep"),
    ):
        with pytest.raises(kind) as caught:
            job()
        assert caught.value is error


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"build": lambda *_: {"w": 1}}, "under 'state'"),
        ({"build": lambda *_: {"state": [0], "f": print}}, "'f' is not one"),
        ({"step": lambda *_: [1, 2]}, "must give 20 real numbers"),
    ],
)
def test_a_class_that_breaks_the_contract_is_told_how(methods, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        type("Odd", (Springs,), methods)().run(WAVE)


def test_a_model_keeps_its_class_when_another_takes_the_name():
    model = mp.Forecaster(Springs(), 1e-6)
    expected = model.fit(WAVE).forecast(3)
    type("Springs", (Springs,), {"step": lambda *_: np.zeros(20)})().run(WAVE)
    assert np.array_equal(model.fit(WAVE).forecast(3), expected)


def test_a_field_that_a_task_would_shadow_is_refused():
    @dataclasses.dataclass(frozen=True)
    class Noisy(Springs):
        noise: float = 0.07

    with pytest.raises(ValueError, match="noise is an option of both"):
        mp.tune(WAVE, reservoir=Noisy(), trials=2)

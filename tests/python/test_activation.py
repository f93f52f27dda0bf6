import pickle

import millpond as mp
import mpmath as hp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st


def sigmoid(x):
    return 1 / (1 + hp.exp(-x))


def clamp(x, low, high):
    return min(max(x, low), high)


def softplus(x):
    return max(x, 0) + hp.log1p(hp.exp(-abs(x)))


EXACT = {
    "logish": lambda x: x * hp.log1p(sigmoid(x)),
    "swish(beta=0.35)": lambda x: x * sigmoid(0.35 * x),
    "gelu": lambda x: x * hp.ncdf(clamp(x, -100, 100)),
    "pflu": lambda x: x / 2 * (1 + x / hp.sqrt(1 + x * x)),
    "mish": lambda x: x * hp.tanh(softplus(x)),
    "mishra": lambda x: ((x / (1 + abs(x))) ** 2 + x / (1 + abs(x))) / 2,
    "hard_swish": lambda x: x * clamp((x + 3) / 6, 0, 1),
    "shifted_tanh(shift=-2, bound=5)": lambda x: hp.tanh(clamp(x, -5, 5) - hp.mpf(2)),
    "monotonic_swish(beta=0.35)": lambda x: EXACT["swish(beta=0.35)"](
        max(x, hp.mpf(-1.2784645427610738) / 0.35)
    ),
    "softplus": softplus,
    "hard_tanh": lambda x: clamp(x, -1, 1),
    "leaky_relu(slope=0.2)": lambda x: max(0.2 * x, x),
    "sigmoid": sigmoid,
    "selu": lambda x: 1.0507009873554805 * (x if x > 0 else 1.6732632423543772 * hp.expm1(x)),
    "rrelu": lambda x: max(11 * x / 48, x),
    "hard_sigmoid": lambda x: clamp((x + 3) / 6, 0, 1),
    "tanh": hp.tanh,
    "relu": lambda x: max(x, 0),
    "sin": hp.sin,
    "identity": lambda x: x,
    "rational(a1=1, a2=0.5, a3=0.25, b2=0.5, b4=0.125)": lambda x: (
        (x + x**2 / 2 + x**3 / 4) / (1 + x**2 / 2 + x**4 / 8)
    ),
}


def test_every_name_has_a_reference():
    assert [text.split("(")[0] for text in EXACT] == mp.Activation.names()


@pytest.mark.parametrize("text", EXACT)
def test_values_match_high_precision(text):
    sizes = np.concatenate([np.geomspace(1e-12, 1e4, 200), [0, 709, 745, 1e9, 1e40]])
    x = np.concatenate([sizes, -sizes, np.random.default_rng(0).uniform(-8, 8, 600)])
    with hp.workdps(120):
        for point, value in zip(x, mp.Activation(text)(x), strict=True):
            exact = EXACT[text](hp.mpf(point))
            assert abs(value - exact) <= 1e-15 * (1 + abs(exact)), point


@pytest.mark.parametrize("text", EXACT)
def test_derivatives_and_curvature_match_high_precision(text):
    f = mp.Activation(text)
    with hp.workdps(40):
        for x in np.random.default_rng(1).uniform(-7, 7, 20):
            first, second = (float(hp.diff(EXACT[text], hp.mpf(x), n)) for n in (1, 2))
            assert f.derivative(x) == pytest.approx(first, abs=1e-14)
            assert f.derivative(x, 2) == pytest.approx(second, abs=1e-14)
            assert f.curvature(x) == pytest.approx(abs(second) / (1 + first**2) ** 1.5, abs=1e-14)


@pytest.mark.parametrize("name", mp.Activation.names())
def test_only_nan_gives_nan(name):
    for f in (mp.Activation(name), mp.Activation(name, bound=2)):
        x = [np.nan, 1e300, -1e300, 5e-324] + ([] if name == "sin" else [np.inf, -np.inf])
        for values in (f(x), f.derivative(x), f.derivative(x, 2), f.curvature(x)):
            assert np.isnan(values).tolist() == [True] + [False] * (len(x) - 1)


@given(st.floats(1e-3, 50), st.floats(0.1, 20))
def test_text_and_pickle_round_trip(beta, bound):
    f = mp.Activation("swish", beta=beta, bound=bound)
    assert f == mp.Activation(str(f)) == pickle.loads(pickle.dumps(f))
    assert f.parameters == {"beta": beta, "bound": bound}
    assert f(1e3) == f(bound)


def test_keeps_the_shape():
    assert mp.Activation()(np.zeros((2, 0, 3))).shape == (2, 0, 3)
    assert mp.Activation()(np.ones((4, 6))[::2, ::3]).shape == (2, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("swich", "did you mean 'swish'"),
        ("swish(betta=1)", "did you mean 'beta'"),
        ("swish(beta=-1)", "beta must be above 0"),
        ("swish(0.6)", "written like"),
        ("tanh(bound=nan)", "bound must be above 0"),
    ],
)
def test_refuses_a_wrong_description(text, message):
    with pytest.raises(ValueError, match=message):
        mp.Activation(text)

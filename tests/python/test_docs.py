"""Runs every example, and every python and sh block in the manual, and checks what they print."""

import os
import re
import subprocess
import sys
from pathlib import Path

import millpond as mp
import pytest
import typer
from millpond._cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = ROOT / "examples"
PRINTED = {
    "capacities": "memory 10.1 exponent -0.71, memory 15.7 exponent -0.1, memory 1.1 exponent 0.12",
    "classify": "accuracy 0.95, lorenz rossler 0.0 1.0",
    "bifurcation": "At 3.5 it has a cycle of 4",
    "counting": "SORN 0.99 static 0.76",
    "force": "NRMSE 0.04",
    "forecast": "model 4.7 naive 28 seasonal 23 autoregression 4.9 analogue 28, no better than",
    "lesions": "0.0 1.0 1.0, 0.4 0.78 0.99",
    "reward": "0.9 The best possible",
    "optuna_search": "ESN units 80, held for about",
    "regress": "reservoir__spectral_radius 0.9 NRMSE 0.19",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run(folder, *line):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        line,
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def tokens(text):
    return [
        float(number) if number else word
        for word, number in re.findall(r"([A-Za-z_]+)|(-?\d+\.?\d*(?:e[-+]?\d+)?)", text)
    ]


def shows(output, expected):
    """Whether the words and numbers come in that order. Other processors round differently."""
    left = iter(tokens(output))
    close = [x if isinstance(x, str) else pytest.approx(x, 0.15, 0.06) for x in tokens(expected)]
    return all(any(token == wanted for token in left) for wanted in close)


def test_wrong_output_is_noticed():
    assert shows("rate=0.52, [1.9e+01]", "rate 0.5 20")
    assert not any(shows("rate=0.52, 19", wrong) for wrong in ["rate 0.7", "19 rate", "speed"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_and_its_links_lead_somewhere(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / block.split()[1]).write_text(block)  # its first line is "# NAME"
    run(tmp_path, "sh", "-ec", "".join(blocks(page, "sh")))
    code = "".join(blocks(page, "python"))
    marked = "import functools; print = functools.partial(print, end='\\f')\n" + code
    outputs = run(tmp_path, sys.executable, "-c", marked).split("\f")[:-1]
    for output, expected in zip(outputs, re.findall("# shows (.*)", code), strict=True):
        assert shows(output, expected), (output, expected)
    compiled = "".join("".join(path.read_text().split()) for path in EXAMPLES.glob("*.cpp"))
    for block in blocks(page, "cpp"):
        assert "".join(block.split()) in compiled
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_runs(example, tmp_path):
    output = run(tmp_path, sys.executable, example)
    assert shows(output, PRINTED[example.stem]) if output else example.stem not in PRINTED, output


def test_the_references_are_complete():
    python, command = ((ROOT / "docs" / name).read_text() for name in ("python.md", "command.md"))
    modules = (mp, mp.diagnostics, mp.measures, mp.plot, mp.sorn, mp.systems)
    assert [name for module in modules for name in module.__all__ if name not in python] == []
    for name, described in typer.main.get_command(app).commands.items():
        options = [p.opts[0] for p in described.params if p.opts[0].startswith("--")]
        assert [word for word in (f"millpond {name}", *options) if word not in command] == []

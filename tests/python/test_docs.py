"""Runs every example, and every python and sh block in the manual."""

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_and_its_links_lead_somewhere(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / block.split()[1]).write_text(block)  # its first line is "# NAME"
    run(tmp_path, "sh", "-ec", "".join(blocks(page, "sh")))
    run(tmp_path, sys.executable, "-c", "".join(blocks(page, "python")))
    compiled = "".join("".join(path.read_text().split()) for path in EXAMPLES.glob("*.cpp"))
    for block in blocks(page, "cpp"):
        assert "".join(block.split()) in compiled
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_runs(example, tmp_path):
    run(tmp_path, sys.executable, example)


def test_the_references_are_complete():
    python, command = ((ROOT / "docs" / name).read_text() for name in ("python.md", "command.md"))
    modules = (mp, mp.diagnostics, mp.measures, mp.plot, mp.sorn, mp.systems)
    assert [name for module in modules for name in module.__all__ if name not in python] == []
    for name, described in typer.main.get_command(app).commands.items():
        options = [p.opts[0] for p in described.params if p.opts[0].startswith("--")]
        assert [word for word in (f"millpond {name}", *options) if word not in command] == []

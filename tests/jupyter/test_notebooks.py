"""The notebooks run top to bottom in Jupyter's kernel, and are saved in a state fit to read."""

import re
import subprocess
import sys

import nbformat
import pytest

from tools.notebooks import NOTEBOOKS

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def forms(notebook):
    """Without stderr, where matplotlib tells of its first look for fonts."""
    shown = [output for output in outputs(notebook) if output.get("name") != "stderr"]
    return [sorted(output.get("data", [output.output_type])) for output in shown]


@each_notebook
def test_it_runs_and_shows_what_was_saved(path, tmp_path, monkeypatch):
    for variable in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(variable, str(tmp_path))
    command = [sys.executable, "-m", "tools.notebooks", path, "--output", tmp_path]
    subprocess.run(command, cwd=path.parents[1], check=True)
    fresh, saved = nbformat.read(tmp_path / path.name, 4), nbformat.read(path, 4)
    assert forms(fresh) == forms(saved)
    assert not re.search(r"ipykernel_\d|PerformanceWarning", nbformat.writes(fresh))


@each_notebook
def test_it_is_saved_small_and_without_local_paths(path):
    saved = nbformat.read(path, 4)
    counts = [cell.execution_count for cell in saved.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert path.stat().st_size < 300_000
    for output in outputs(saved):
        data = output.get("data", {})
        text = output.get("text", "") + data.get("text/plain", "") + data.get("text/html", "")
        assert output.get("name") != "stderr" and not re.search(r"(?<![\w<.])/\w+/\w+", text)

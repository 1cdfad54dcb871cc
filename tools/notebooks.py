"""Runs notebooks, and saves them with their outputs. Run it as `python -m tools.notebooks`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
CLEARED = {"text/plain": ""}  # what is left of a progress bar


def run(path: Path, target: Path) -> None:
    notebook = nbformat.read(path, 4)
    client = NotebookClient(
        notebook, timeout=None, startup_timeout=600, record_timing=False, coalesce_streams=True
    )
    client.execute(cwd=path.parent, env={**os.environ, "PYTHONPATH": str(ROOT)})
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("data") != CLEARED]
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    nbformat.write(notebook, target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=NOTEBOOKS)
    parser.add_argument("--output", type=Path, help="a folder to save them in, and not in place")
    options = parser.parse_args()
    for path in options.notebooks:
        run(path, (options.output or path.parent) / path.name)

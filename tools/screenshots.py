"""Pictures of the saved notebooks, in JupyterLab's light and dark themes, side by side.

Run it as `python -m tools.screenshots FOLDER`. It needs nbconvert and chromium.
"""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from nbconvert import HTMLExporter
from PIL import Image

from .notebooks import NOTEBOOKS

WIDTH, TALLEST_PAGE, PICTURE_HEIGHT = 1000, 14000, 2000
# Chromium's sandbox does not start for root, as in a container. No page needs the network.
CHROMIUM = "chromium", "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"


def pixels_of(notebook: Path, theme: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        page, picture = Path(folder, "page.html"), Path(folder, "page.png")
        page.write_text(HTMLExporter(theme=theme).from_filename(str(notebook))[0], "utf-8")
        options = f"--window-size={WIDTH},{TALLEST_PAGE}", f"--screenshot={picture}"
        subprocess.run([*CHROMIUM, *options, page.as_uri()], check=True, capture_output=True)
        return np.asarray(Image.open(picture).convert("RGB"))


def save_pictures(notebook: Path, folder: Path) -> None:
    light, dark = (pixels_of(notebook, theme) for theme in ("light", "dark"))
    [rows_in_use] = np.nonzero((light != light[:, :1]).any(axis=(1, 2)))
    both = np.hstack([light, dark])[: rows_in_use[-1] + 20]
    for number, top in enumerate(range(0, len(both), PICTURE_HEIGHT), 1):
        target = folder / f"{notebook.stem}-{number}.png"
        Image.fromarray(both[top : top + PICTURE_HEIGHT]).save(target)
        print(target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("notebooks", nargs="*", type=Path, default=NOTEBOOKS)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for path in options.notebooks:
        save_pictures(path, options.folder)

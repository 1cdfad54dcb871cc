"""Installs the newest wheel of dist/ in a new environment, and checks that it stands alone."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

# Numba brings an LLVM of its own. Each compiler runs before and after the other has been loaded.
BESIDE_NUMBA = """
import importlib, sys
import numpy as np

def take(table, idx, out):
    for i in range(len(idx)):
        out[i] = np.exp(table[idx[i]])

table, idx = np.arange(9.0), np.arange(99) % 9
for name in sys.argv[1:] * 2:
    out = np.zeros(99)
    importlib.import_module(name).jit(take)(table, idx, out)
    np.testing.assert_allclose(out, np.exp(table[idx]))
print(*sys.argv[1:], "agree with NumPy.")
"""


def run_with_own_libraries(command: list[str | Path], home: Path) -> None:
    """The dynamic loader names each library that it starts."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(home / "loaded")}
    subprocess.run(command, check=True, cwd=home, env=environment)
    loaded = set()
    for log in home.glob("loaded.*"):
        loaded.update(re.findall(r"calling init: (.*libLLVM.*)", log.read_text()))
        log.unlink()
    if len(loaded) != 1 or not Path(*loaded).resolve().is_relative_to(home):
        raise SystemExit(f"Expected only the wheel's libLLVM, but these were loaded: {loaded}")
    print("Loaded", Path(*loaded).resolve().relative_to(home))


def check_contents(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        names = "\n".join(archive.namelist())
    for needed in ("vecir/py.typed", "vecir/dialects/vector.pyi", "licenses/bundled/libllvm"):
        if needed not in names:
            raise SystemExit(f"{wheel.name} lacks {needed}.")


def main() -> None:
    wheel = max(Path(__file__).parents[1].glob("dist/*.whl"), key=os.path.getmtime)
    check_contents(wheel)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name).resolve()
        venv.create(home, symlinks=True)
        python, script = home / "bin" / "python", home / "beside_numba.py"
        install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "-q"]
        subprocess.run([*install, wheel], check=True)
        run_with_own_libraries([home / "bin" / "vecir", "demo"], home)

        subprocess.run([*install, "numba"], check=True)
        script.write_text(BESIDE_NUMBA)
        run_with_own_libraries([python, script, "numba", "vecir"], home)
        run_with_own_libraries([python, script, "vecir", "numba"], home)


if __name__ == "__main__":
    main()

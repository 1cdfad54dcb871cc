"""MLIR's own tools and test files, as oracles.

A test that lacks one is skipped, unless VECIR_REQUIRE_MLIR is set: then a missing tool fails it.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def _give_up(reason):
    (pytest.fail if os.environ.get("VECIR_REQUIRE_MLIR") else pytest.skip)(reason)


def tool_path(name):
    return shutil.which(f"{name}-22") or _give_up(
        f"needs {name}-22, from Debian's mlir-22-tools or llvm-22-tools"
    )


def library_path(folder, name):
    """The name without a version is a link that only libmlir-22-dev has."""
    return max(map(str, folder.glob(f"lib{name}.so*")), default=None) or _give_up(
        f"needs lib{name}.so, from Debian's libmlir-22"
    )


def run_tool(name, text, *flags, seconds=None):
    """The output of a tool, such as "mlir-opt", that must accept `text`."""
    unsanitized = {key: value for key, value in os.environ.items() if key != "LD_PRELOAD"}
    done = subprocess.run(
        [tool_path(name), *flags],
        input=text,
        capture_output=True,
        text=True,
        env=unsanitized,
        timeout=seconds,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_main(lowered, *flags):
    """What `main` prints under mlir-runner, with the libraries of its helpers."""
    folder = Path(tool_path("mlir-runner")).resolve().parents[1] / "lib"
    names = "mlir_runner_utils", "mlir_c_runner_utils"
    libraries = ",".join(library_path(folder, name) for name in names)
    return run_tool(
        "mlir-runner", lowered, "--entry-point-result=void", f"--shared-libs={libraries}", *flags
    )


def upstream_tests():
    """The folder with files from MLIR's test suite that VECIR_MLIR_TESTS names, or None."""
    folder = os.environ.get("VECIR_MLIR_TESTS")
    return Path(folder) if folder else None

"""Python in a process of its own, with the vecir that is under test."""

import os
import subprocess
import sys
from pathlib import Path

import vecir


def start_python(*arguments, **variables):
    environment = {**os.environ, "PYTHONPATH": str(Path(vecir.__file__).parents[1]), **variables}
    return subprocess.Popen(
        [sys.executable, "-B", *map(str, arguments)],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def output_of(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return output


def run_python(*arguments, **variables):
    return output_of(start_python(*arguments, **variables))

"""Python in a process of its own."""

import os
import subprocess
import sys

import pytest


def start_python(*arguments, **variables):
    return subprocess.Popen(
        [sys.executable, "-B", *map(str, arguments)],
        env=os.environ | variables,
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


forks_and_starts_threads = pytest.mark.skipif(
    "VECIR_TESTS_ARE_EMULATED" in os.environ,
    reason="qemu-user aborts when a forked child starts a thread",
)

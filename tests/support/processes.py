"""Python in a process of its own."""

import os
import subprocess
import sys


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

"""A check that fails on request. It has its own module so that a child process can import it."""

import os
import signal


def misbehave(words):
    if "raise" in words:
        raise ValueError("asked to raise")
    if "die" in words:
        os.kill(os.getpid(), signal.SIGKILL)
    while "spin" in words:
        pass
    return words

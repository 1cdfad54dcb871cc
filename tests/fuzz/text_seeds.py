"""Writes the first inputs and the dictionary of the libFuzzer target into a folder.

The inputs are the modules that the tests parse, build and compile. To be quick, a test is ended
when it first needs LLVM, a tool of MLIR or another process.
"""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from vecir import _core

TESTS = Path(__file__).parents[1]
LONGEST_SEED, SEEDS_PER_FUNCTION = 4096, 24


class Collector:
    """A pytest plugin."""

    def __init__(self):
        self.seeds = {}

    @pytest.fixture(autouse=True)
    def record_modules(self, request, monkeypatch):
        seeds, parse = self.seeds.setdefault(request.function, set()), _core.parse

        def record(text):
            if len(text) <= LONGEST_SEED:
                seeds.add(text)
            if len(seeds) >= SEEDS_PER_FUNCTION:
                stop()

        def stop(*_, **__):
            pytest.skip()

        monkeypatch.setattr(_core, "parse", lambda text, file: record(text) or parse(text, file))
        for entry in ("compile", "inspect"):
            monkeypatch.setattr(_core, entry, lambda m, *_: record(m.to_text(False)) or stop())
        monkeypatch.setattr(subprocess, "Popen", stop)


def collect_seeds():
    collector = Collector()
    folders = [str(TESTS / name) for name in ("dialects", "passes", "text", "library", "kernels")]
    pytest.main(["-qq", "--tb=no", "--no-summary", "-p", "no:cacheprovider", *folders], [collector])
    programs = [path.read_text() for path in (TESTS / "programs").glob("*.mlir")]
    functions = [part for text in programs for part in re.split(r"\n(?=func\.func)", text)]
    return [*functions, *(seed for seeds in collector.seeds.values() for seed in seeds)]


def dictionary():
    """Each op's name, and the words of its signature and its syntax."""
    words = set()
    for name, signature, syntax, *_ in _core.Builder.op_rows():
        words.update([name], re.findall(r"\w{2,}", signature), re.findall(r"`([^`\"]+)`", syntax))
    return "".join(f'"{word}"\n' for word in sorted(words))


def write_inputs(folder):
    seeds = collect_seeds()
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    (folder / "dictionary").write_text(dictionary())
    for seed in seeds:
        data = seed.encode(errors="replace") if isinstance(seed, str) else seed
        (folder / "seeds" / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]))

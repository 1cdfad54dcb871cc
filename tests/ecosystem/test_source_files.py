"""Kernels in files as editors save them, and in files that change under a running process."""

import importlib.util
import pickle
import sys

import numpy as np
import pytest

import vecir

FILE = """\
import vecir

def make():
    # Größe
    @vecir.jit
    def shift(x, ñ):
        for i in vecir.lanes(len(x)):
            x[i + ñ] += 1
    return shift
"""


def imported(path, contents):
    path.write_bytes(contents)
    spec = importlib.util.spec_from_file_location("saved", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.mark.parametrize(
    "contents",
    [
        FILE.encode(),
        FILE.encode("utf-8-sig"),
        FILE.replace("\n", "\r\n").encode(),
        FILE.replace("\n", "\r").encode(),
        FILE.replace("    ", "\t").encode(),
        FILE.replace("    @", "\f    @").replace("Größe", "a\fb\u2028c").encode(),
        FILE.replace("# Größe", "pass").replace("+= 1", "+= \\\n1").rstrip().encode(),
        FILE.replace("import vecir\n", "# coding: latin-1\nimport vecir").encode("latin-1"),
    ],
)
def test_a_kernel_is_read_as_python_reads_it(tmp_path, contents):
    original = imported(tmp_path / "saved.py", contents).make()
    for shift in (original, pickle.loads(pickle.dumps(original))):
        x = np.zeros(9)
        shift(x, 0)
        assert x.tolist() == [1] * 9
        with pytest.raises(IndexError, match=r"saved\.py:8\)"):
            shift(x, 1)


def test_an_edit_after_jit_changes_nothing(tmp_path):
    path, x = tmp_path / "saved.py", np.zeros(9)
    shift = imported(path, FILE.encode()).make()
    path.write_text(FILE.replace("x[i + ñ] += 1", "x[i] = 100"), "utf-8")
    shift(x, 0)
    assert x.tolist() == [1] * 9
    with pytest.raises(vecir.CompileError, match=r"x\[i \+ ñ\] \+= 1"):
        shift(x, 0.5)


def test_an_edit_before_jit_is_refused_if_it_changes_the_kernel(tmp_path):
    path, x = tmp_path / "saved.py", np.zeros(9)
    module = imported(path, FILE.encode())
    path.write_text(FILE + "OTHER = 1\n", "utf-8")
    module.make()(x, 0)
    assert x.tolist() == [1] * 9
    for edited in (FILE.replace("+= 1", "+= 100"), FILE.replace("+= 1", "+= 100") + "(", ""):
        path.write_text(edited, "utf-8")
        with pytest.raises(vecir.CompileError, match=r"file has changed|cannot find the source"):
            module.make()(x, 0)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are evaluated at once")
def test_annotations_are_never_evaluated(tmp_path):
    contents = FILE.replace("(x, ñ)", "(x: OnlyForTypeCheckers, ñ)").encode()
    x = np.zeros(9)
    imported(tmp_path / "saved.py", contents).make()(x, 0)
    assert x.tolist() == [1] * 9


SAVED = (
    "import vecir\nif True:\n\t@vecir.jit\n\tdef größe(tábla, i):  # naïve\n\t\treturn (tábla[i] "
    "+\n1)\n"
)


@pytest.mark.parametrize(
    ("encoding", "newline", "header"),
    [
        ("utf-8", "\n", "#\n"),
        ("utf-8-sig", "\r\n", "#\n"),
        ("latin-1", "\n", "# coding: latin-1\n"),
    ],
)
def test_names_and_paths_may_have_any_characters(tmp_path, encoding, newline, header):
    path = tmp_path / 'a "b" {} é.py'
    compiled = imported(path, (header + SAVED).replace("\n", newline).encode(encoding)).größe
    path.write_text("# Edited after it was imported.\n")
    assert compiled(np.arange(3), 2) == 3
    with pytest.raises(IndexError) as caught:
        compiled(np.arange(3), 3)
    assert str(caught.value) == f"index 3 is out of bounds for axis 0 with size 3 ({path}:6)"

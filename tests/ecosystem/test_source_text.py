"""Where a kernel's text comes from, and that it is the text of the function that Python runs."""

import ast
import importlib.util
import os
import pickle
import subprocess
import sys
from importlib.machinery import SourceFileLoader

import numpy as np
import pytest
from processes import run_python

import vecir
from vecir._frontend import definition

STEP = "def f(x):\n    return x + 1\n"


def executed(text, filename="<string>", **variables):
    exec(compile(text, str(filename), "exec"), variables)
    return variables["f"]


def imported(path, text, loader=SourceFileLoader):
    path.write_text(text)
    spec = importlib.util.spec_from_file_location("saved", path, loader=loader("saved", str(path)))
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def save_long_ago(path, text):
    path.write_text(text)
    os.utime(path, (10**9, 10**9))


@pytest.mark.parametrize("name", ["saved.py", "script"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("1", "2"), ("1", "1.0"), ("1", "True"), ("+", "-"), ("(x)", "(x, y)"), ("x + 1", "x + one")],
)
def test_other_text_under_the_files_name_is_refused(tmp_path, name, old, new):
    save_long_ago(tmp_path / name, STEP.replace(old, new))
    with pytest.raises(vecir.CompileError, match="the file has changed since f was compiled"):
        vecir.jit(executed(STEP, tmp_path / name, one=1))(5)


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(tmp_path):
    for text in (STEP, STEP.replace("1", "2")):
        save_long_ago(tmp_path / "saved.py", text)
        function = executed(text, tmp_path / "saved.py")
        assert vecir.jit(function)(5) == function(5)


@pytest.mark.parametrize("above", ["", "import math\n", STEP.replace("1", "2")])
def test_an_edit_that_only_moves_the_code_does_no_harm(tmp_path, above):
    save_long_ago(
        tmp_path / "saved.py", above + STEP.replace("    return", "    # New.\n    return  ")
    )
    assert vecir.jit(executed(STEP, tmp_path / "saved.py"))(5) == 6


USUAL = """\
import math, numpy as np
later = __import__("math")

def f(x):
    "Its calls are compiled in two ways, and it holds a NaN."
    return np.sqrt(x) + later.floor(x) + (x in (1, 4)) + math.isnan(1e999 * 0)

def make(step):
    def closure(x):
        return x + step
    return closure

class Holder:
    @staticmethod
    def method(x):
        return x + 2

kernels = f, make(3), Holder.method
"""


def test_a_usual_kernel_is_compared_without_compiling_its_file(tmp_path, monkeypatch):
    monkeypatch.delattr(definition, "is_from_file")
    for function in imported(tmp_path / "saved.py", USUAL).kernels:
        assert vecir.jit(function)(4.0) == function(4.0)


def test_surroundings_may_change_a_kernels_code(tmp_path):
    text = "class C:\n    def f(x):\n        __mangled = 0\n        return x + 2\n"
    assert vecir.jit(imported(tmp_path / "saved.py", text).C.f)(5) == 7


class AddsAStatement(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        node.body[:0] = ast.parse("unused = 0").body
        return node


def test_an_import_hook_may_instrument_a_kernel(tmp_path):
    class Loader(SourceFileLoader):
        def source_to_code(self, data, path, *_):
            return compile(AddsAStatement().visit(ast.parse(data)), path, "exec")

    function = imported(tmp_path / "saved.py", STEP, Loader).f
    assert vecir.jit(function)(5) == 6
    save_long_ago(tmp_path / "saved.py", STEP.replace("1", "2"))
    with pytest.raises(vecir.CompileError, match="the file has changed"):
        vecir.jit(function)(5)


def test_pytest_may_rewrite_a_kernels_assert():
    @vecir.jit
    def checked(x):
        assert x > 0 and np.isfinite(x), "too small"
        return x + 1

    assert "@pytest_ar" in checked.py_func.__code__.co_names
    assert checked(5) == 6
    with pytest.raises(AssertionError, match="too small"):
        checked(0)


def test_an_assert_that_pytest_has_rewritten_is_still_compared(tmp_path):
    from _pytest.assertion.rewrite import rewrite_asserts

    path, text = tmp_path / "test_saved.py", "def f(x):\n    assert x > 0\n    return x\n"
    rewrite_asserts(tree := ast.parse(text), text.encode())
    function = executed(tree, path)
    path.write_text(text)
    os.utime(path, (2**32, 2**32))
    assert vecir.jit(function)(5) == 5
    path.write_text(text.replace(">", "<"))
    with pytest.raises(vecir.CompileError, match="the file has changed"):
        vecir.jit(function)(5)


def test_exec_needs_the_right_source():
    own = "def f(x):\n    'a\fb'\n    return np.abs(x) + math.floor(x)\n"
    whole = f"import math\n{STEP}{own}y = 1\n"
    function = executed(whole, np=np)
    for source in (whole, own, STEP + own, whole.replace("\n", "\r\n")):
        compiled = vecir.jit(function, source=source)
        assert compiled(-2.5) == pickle.loads(pickle.dumps(compiled))(-2.5) == function(-2.5)
    for source in (STEP, "", "(", "\0", whole.replace("abs", "sin")):
        with pytest.raises(vecir.CompileError, match="source= is not the text"):
            vecir.jit(function, source=source)(1.0)
    with pytest.raises(vecir.CompileError, match=r"cannot find the source text.*source="):
        vecir.jit(function)(1.0)


def test_a_frozen_app_gets_advice(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(vecir.CompileError, match=r"a frozen app .* ship the module's \.py file"):
        vecir.jit(executed(STEP, "app/kernels.py"))(5)


TYPED = f"import vecir\n@vecir.jit\n{STEP}\nprint(f(5))\n"
THEN_EXEC = """\
exec("\\n@vecir.jit\\ndef f(x):\\n    return x + 2")
try:
    f(5)
except vecir.CompileError as error:
    print(error.message[:27])
"""


@pytest.mark.parametrize("options", [["-c", TYPED + THEN_EXEC, "-c"], [f"-uc{TYPED}{THEN_EXEC}"]])
def test_python_dash_c(options):
    assert run_python(*options) == "6\ncannot find the source text\n"


@pytest.mark.skipif(sys.version_info < (3, 13), reason="the prompt keeps no text")
def test_the_prompt():
    typed = TYPED + TYPED.replace("+ 1", "+ 2")
    assert subprocess.check_output([sys.executable, "-i"], input=typed, text=True) == "6\n7\n"


FILE = """\
import vecir

@vecir.jit(cache=True)
def shift(x, i):
    for k in vecir.lanes(1, len(x)):
        x[k] = x[k - 1] * x[k] % 7
    return x[i]

def add(x, y):
    return x + y
"""


def test_a_path_need_not_be_utf8(tmp_path, monkeypatch):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    monkeypatch.setenv("VECIR_CACHE_DIR", str(folder))
    module, shown = imported(folder / "saved.py", FILE), f"{tmp_path}/caf\\udce9/saved.py"
    for shift in (module.shift, pickle.loads(pickle.dumps(module.shift))):
        with pytest.warns(vecir.PerformanceWarning) as caught:
            assert shift(np.array([2, 3]), 1) == 6
        assert caught[0].filename == shown
        with pytest.raises(IndexError) as raised:
            shift(np.array([2, 3]), 2)
        assert str(raised.value).endswith(f"({shown}:7)")
        with pytest.raises(vecir.CompileError) as raised:
            shift(np.array([2, 3]), 0.5)
        assert str(raised.value).startswith(shown) and "return x[i]" in str(raised.value)
        assert shift.inspect(np.array([2, 3]), 1).report.startswith(f"{shown}:5: for k")
    assert len(list(folder.glob("*.vecir"))) == 1

    built = pickle.loads(pickle.dumps(vecir.build("i32", "i32")(module.add)))
    assert vecir.compile(built).add(2, 3) == 5
    assert shown in {op.filename for op in built.walk()}
    (folder / "saved.mlir").write_text(str(built))
    assert vecir.compile(folder / "saved.mlir").add(2, 3) == 5

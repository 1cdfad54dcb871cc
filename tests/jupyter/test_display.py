"""The HTML of modules, executables, kernels and inspections."""

import pickle
import re
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from kernel_tools import kernel
from processes import run_python

import vecir
from vecir._notebook import changes, markup

TAGS = {"div", "pre", "span", "b", "br", "details", "summary", "table", "tr", "td"}
ATTRIBUTES = {"style", "class", "open", "colspan"}
HOSTILE = "</pre><script>alert(1)</script><img src=x onerror=y> &amp; $x$"
TEXT = f"""
// {HOSTILE}
func.func @"<i>"(%m: memref<?xf32>) -> f32 attributes {{note = "{HOSTILE}"}} {{
  %c0 = arith.constant 0 : index
  %also = arith.addi %c0, %c0 : index
  %x = memref.load %m[%also] : memref<?xf32>
  vector.print str "{HOSTILE}"
  return %x : f32
}}"""
SOURCE = f"""
def take(table, idx, out):  # {HOSTILE}
    for i in lanes(len(idx)):
        out[i] = table[idx[i]] * SCALE
"""
ARGS = np.zeros(4, "f4"), np.zeros(3, "i4"), np.zeros(3, "f4")


class Page(HTMLParser):
    """What a browser would read. Only the tags and attributes that a sanitizer keeps may occur."""

    def __init__(self, shown):
        super().__init__()
        self.text, self.in_sight, self.rows, self.open, self.unfolded = "", "", [], [], []
        self.feed(shown._repr_html_())
        assert not self.open

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS and {name for name, _ in attributes} <= ATTRIBUTES
        self.open += [tag] * (tag != "br")
        self.rows += [""] * (tag == "tr")
        self.unfolded += ["open" in dict(attributes)] * (tag == "details")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        if tag == "details":
            self.unfolded.pop()

    def handle_data(self, data):
        self.text += data
        self.in_sight += data * all(self.unfolded)
        if "tr" in self.open:
            self.rows[-1] += data


def test_a_module_shows_its_text_in_color():
    module = vecir.parse(TEXT)
    assert Page(module).text == str(module).rstrip("\n")
    for word in "memref.load", "memref<?xf32>":
        assert re.search(f'color:#\\w+">{re.escape(markup.escape(word))}<', module._repr_html_())


def test_an_executable_shows_its_functions_and_their_ir():
    text = Page(vecir.compile(TEXT)).text
    assert "with <i>" in text and str(vecir.parse(TEXT)).rstrip() in text


def test_a_kernel_shows_its_source_and_what_it_has_compiled():
    take = kernel(SOURCE, SCALE=2)
    assert SOURCE.strip() in Page(take).text and "Not compiled" in Page(take).text
    take(*ARGS)
    text = Page(take).text
    assert "table: memref<?xf32>, idx: memref<?xi32>, out:" in text and "vector.gather" in text
    take.py_func.__globals__["SCALE"] = "no number"
    assert SOURCE.strip() in Page(take).text


def test_an_inspection_has_the_report_beside_the_source():
    found = kernel(SOURCE, SCALE=2).inspect(*ARGS)
    page = Page(found)
    assert page.rows[0] == "1" + SOURCE.splitlines()[1]
    assert re.fullmatch(r"2 +for i in lanes.*runs in SIMD at width \d+.*", page.rows[1])
    assert re.fullmatch(r"3 +out\[i\] = .*table: gather.*", page.rows[2])
    for text in found.ir, found.llvm, found.asm:
        assert "\n".join(map(markup.shortened, text.splitlines()[:12])) in page.text
        assert text[:20] in Page(text).text
    assert re.search(r"vectorize \+\d+ \u2212\d+", page.text)


def test_notes_on_a_called_kernel_come_with_their_line():
    inner = kernel("def inner(table, k):\n    return table[k]")
    outer = kernel(SOURCE.replace("table[idx[i]] * SCALE", "inner(table, idx[i])"), inner=inner)
    assert any("return table[k]table: gather" in row for row in Page(outer.inspect(*ARGS)).rows)


def test_the_inspection_of_a_module_has_its_source():
    found = vecir.parse(TEXT + "// \udcff").inspect()
    assert TEXT.strip() in Page(found).text
    assert found._repr_html_().encode() and pickle.loads(pickle.dumps(found)) == found


def test_a_diff_ignores_that_values_were_renumbered():
    before = vecir.parse(TEXT.replace("return %x", "%y = math.exp %x : f32\n return %y"))
    lines = changes.diff(str(before), str(before.run_passes("canonicalize")))
    assert [line.split()[3] for line in lines if line[0] in "+-"] == ["arith.addi"]
    assert changes.diff("f %0, %1", "f %1, %0") == ["-f %0, %1", "+f %1, %0"]


def test_a_long_diff_leaves_room_for_short_ones():
    constants = "".join(f"  %c{i} = arith.constant {i} : index\n" for i in range(9))
    long = constants + "".join(f"  line {i} {'x' * 100}\n" for i in range(2000))
    marked = changes.changes([("input", ""), ("a", long), ("b", long + "last")], "advice", False)
    text = re.sub("<.*?>", "", marked)
    assert "+  // 9 constants" in text and "more lines; advice" in text and "+last" in text
    assert 15_000 < len(text) < 25_000


def test_a_diff_keeps_its_highlighting_on_the_tint():
    marked = changes.changes([("input", "a"), ("b", "%y = math.exp %x : f32")], "", True)
    assert re.search(
        r'background-color:rgba[^>]*>\+%y = <span style="color:#\w+">math.exp<', marked
    )


def test_a_view_opens_on_the_main_loop():
    take = kernel(SOURCE, SCALE=2)
    take(*ARGS)
    found = take.inspect(*ARGS)
    for shown in take, found, found.ir:
        page = Page(shown)
        assert "vector.gather" in page.in_sight and "scf.for" in page.in_sight
        for rest in "arith.constant", "vecir.disjoint", "vecir.guard", "vecir.fallback":
            assert rest in page.text and rest not in page.in_sight
    assert re.sub(r" *\u22ef \d+ lines [a-z ]+?(loop|run)", "", page.text) == found.ir


def test_a_long_line_is_whole_and_wraps():
    line = f"%v = arith.constant dense<{[*range(100)]}> : vector<100xi32>"
    module = vecir.parse(line)
    assert line[5:] in Page(module).text and "white-space:pre-wrap" in module._repr_html_()


def test_large_modules_stay_small(shell):
    function = (
        "func.func @f{0}() -> vector<512xi32> {{\n%v = arith.constant dense<{1}> : {2}\n{3}}}"
    )
    text = "\n".join(
        function.format(i, [*range(512)] if i == 0 else i, type, f"return %v : {type}\n")
        for i, type in enumerate(["vector<512xi32>"] * 40)
    )
    module = vecir.parse(text + "".join(f"func.func private @g{i}()\n" for i in range(4000)))
    for shown, most in (module, 100_000), (module.inspect(), 300_000):
        bundle, _ = shell.display_formatter.format(shown)
        assert len(bundle["text/html"]) < most and len(bundle["text/plain"]) < 25_000
        assert all("more lines; " in form for form in bundle.values())
    assert len(repr(module)) > 100_000


def test_each_color_reads_on_white_and_on_black():
    def lightness(color):
        channels = np.frombuffer(bytes.fromhex(color[1:]), np.uint8) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    colors = set(re.findall("#[0-9a-f]{6}", kernel(SOURCE, SCALE=2).inspect(*ARGS)._repr_html_()))
    assert len(colors) >= 4
    for color in colors:
        assert 1.05 / lightness(color) >= 4 <= lightness(color) / lightness("#111111")


@pytest.mark.parametrize("missing", ["pygments", "matplotlib"])
def test_without_an_optional_package_the_plain_form_is_shown(shell, monkeypatch, missing):
    take = kernel(SOURCE, SCALE=2)
    shown = {
        "pygments": [take, take.inspect(*ARGS), vecir.parse(TEXT), vecir.compile(TEXT)],
        "matplotlib": [vecir.trace(take, *ARGS)],
    }
    monkeypatch.setitem(sys.modules, missing, None)
    for value in shown[missing]:
        assert shell.display_formatter.format(value)[0] == {"text/plain": repr(value).rstrip("\n")}


def test_importing_vecir_loads_none_of_this():
    loaded = run_python("-c", "import sys, vecir; print(*sys.modules)").split()
    heavy = "vecir._notebook", "vecir._tracing", "pygments", "matplotlib", "IPython"
    assert "vecir._core" in loaded and not set(heavy) & set(loaded)


def test_no_indentation_stands_alone_between_tags_where_an_export_would_drop_it():
    shown = kernel(SOURCE, SCALE=2).inspect(*ARGS)._repr_html_()
    assert "    vecir.prefetch" in shown and not re.search(r">\s*  <", shown)

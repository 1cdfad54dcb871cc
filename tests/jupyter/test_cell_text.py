"""IPython compiles each statement of a cell by itself, and may rewrite it first."""

import ast

CELL = """\
import math
if True:
    import numpy as other

    class Holder:
        def f(x):
            __mangled = 0
            return math.floor(x) + other.abs(x) / 2
"""


class AddsAStatement(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        node.body[:0] = ast.parse("unused = 0").body
        return node


def test_a_kernel_matches_the_code_that_ipython_made(shell, monkeypatch):
    for transformers in ([], [AddsAStatement()]):
        monkeypatch.setattr(shell, "ast_transformers", transformers)
        shell.run_cell(CELL, store_history=True).raise_error()
        assert shell.run_cell("vecir.jit(Holder.f)(-2.5)", store_history=True).result == -1.75

"""Sphinx's settings for `make docs`. The pages themselves are plain Markdown."""

import re
from pathlib import Path

project = html_title = "vecir"
extensions = ["myst_nb"]
root_doc = "README"
include_patterns = ["README.md", "docs", "docs/*.md", "notebooks", "notebooks/*.ipynb"]

myst_heading_anchors = 4
nb_execution_mode = "off"
smartquotes = False
suppress_warnings = ["misc.highlighting_failure"]

html_theme = "furo"
html_static_path, html_css_files = ["site.css"], ["site.css"]
html_show_copyright = html_copy_source = False


def _toctree(caption: str, pages: list[str]) -> str:
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", "", *pages, "```\n"])


def _add_navigation(app, name: str, source: list[str]) -> None:
    """It follows the README's table. Sphinx warns of a page that is missing from that."""
    if name == root_doc:
        table = source[0].partition("\n## Documentation\n")[2]
        links = re.findall(r"\[([^]]+)\]\((docs/[\w-]+)\.md\)", table)
        notebooks = sorted(Path(app.srcdir).glob("notebooks/*.ipynb"))
        source[0] += _toctree("Manual", [f"{title} <{page}>" for title, page in links])
        source[0] += _toctree("Notebooks", [f"notebooks/{path.stem}" for path in notebooks])


def _add_index(app, error: Exception | None) -> None:
    if not error:
        Path(app.outdir, "index.html").write_bytes(Path(app.outdir, "README.html").read_bytes())


def setup(app) -> None:
    from pygments.lexers import LlvmLexer

    app.add_lexer("mlir", LlvmLexer)  # Pygments has none for MLIR, and this one comes close.
    app.connect("source-read", _add_navigation)
    app.connect("build-finished", _add_index)

import sys

import pytest


@pytest.fixture(scope="session")
def _one_shell(tmp_path_factory):
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    folder = str(tmp_path_factory.mktemp("ipython"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython takes its place
        return InteractiveShell(config=config, ipython_dir=folder)


@pytest.fixture
def shell(_one_shell, monkeypatch):
    """IPython in this process, with an empty namespace but for NumPy and vecir."""
    from IPython.core.interactiveshell import InteractiveShell

    monkeypatch.setattr(InteractiveShell, "_instance", _one_shell)
    _one_shell.reset(new_session=False)
    _one_shell.run_cell("import numpy as np, vecir\n%reload_ext vecir", store_history=True)
    return _one_shell

"""Makes a Python for AArch64 that runs under qemu-user, and that can build and test vecir.

It needs Debian. Its packages for arm64 are only unpacked, so the system's own stay as they are.
"""

from __future__ import annotations

import argparse
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import setup

TRIPLE = "aarch64-linux-gnu"
HOST_TOOLS = {"qemu-aarch64": "qemu-user", f"{TRIPLE}-gcc": f"gcc-{TRIPLE}"}
PYTHON_PACKAGES = [
    "numpy>=2",
    "setuptools",
    "pytest",
    "pytest-xdist",
    "hypothesis",
    "scipy",
    "gevent",
    "threadpoolctl",
]
PLATFORMS = ["manylinux_2_28_aarch64", "manylinux2014_aarch64"]

# With -0, sys.executable is this script, so the processes that the tests start are emulated too.
# Without cached bytecode, each of them would take seconds to compile NumPy.
PYTHON = """\
export PYTHONHOME={root}/usr PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}"{site}
export CC={compiler} LLVM_CONFIG={llvm_config} QEMU_CPU="${{QEMU_CPU:-neoverse-n1}}"
export VECIR_TESTS_ARE_EMULATED=1
unset PYTHONDONTWRITEBYTECODE
exec qemu-aarch64 -L {root} -0 "$0" {root}/usr/bin/python3 "$@"
"""
# LLVM's C headers are the same on every architecture, so the host's serve.
LLVM_CONFIG = f"""\
case $1 in
--libdir) echo {{root}}/usr/lib/{TRIPLE};;
*) exec llvm-config-{{major}} "$@";;
esac
"""


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


def unpack_debian_packages(names: list[str], state: Path, root: Path) -> None:
    """With a state of its own, apt takes nothing as installed, and fetches every dependency."""
    for folder in (state / "lists/partial", state / "archives/partial", root):
        folder.mkdir(parents=True)
    (state / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures::": "arm64",
        "APT::Sandbox::User": "root",
        "Dir::State": state,
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update")
    run(*apt, "install", "--download-only", "--no-install-recommends", *names)
    for archive in (state / "archives").glob("*.deb"):
        run("dpkg-deb", "--extract", archive, root)
    shutil.rmtree(state)


def keep_links_inside(root: Path) -> None:
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        target = link.readlink()
        if target.is_absolute():
            link.unlink()
            link.symlink_to(root / target.relative_to("/"))


def install_wheels(root: Path, site: Path) -> None:
    version = (root / "usr/bin/python3").resolve().name.removeprefix("python")
    flags = [f"--platform={name}" for name in PLATFORMS]
    flags += [f"--python-version={version}", f"--target={site}", "--only-binary=:all:"]
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", *flags, *PYTHON_PACKAGES)


def write_script(path: Path, template: str, **words: object) -> None:
    quoted = {name: shlex.quote(str(word)) for name, word in words.items()}
    path.parent.mkdir(exist_ok=True)
    path.write_text("#!/bin/sh\n" + template.format(**quoted))
    path.chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.aarch64", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder; its bin/python is the result")
    folder = parser.parse_args().folder.resolve()
    if missing := [package for tool, package in HOST_TOOLS.items() if not shutil.which(tool)]:
        raise SystemExit(f"First run: apt-get install {' '.join(missing)}")

    major = setup.find_llvm().major
    root, site, llvm_config = folder / "root", folder / "site", folder / "bin/llvm-config"
    packages = ["python3", "libpython3-dev", "libc6-dev", f"libllvm{major}"]
    unpack_debian_packages(packages, folder / "apt", root)
    keep_links_inside(root)
    install_wheels(root, site)
    write_script(llvm_config, LLVM_CONFIG, root=root, major=major)
    compiler = shlex.join([f"{TRIPLE}-gcc", f"--sysroot={root}"])
    places = {"root": root, "site": site, "compiler": compiler, "llvm_config": llvm_config}
    write_script(folder / "bin/python", PYTHON, **places)


if __name__ == "__main__":
    main()

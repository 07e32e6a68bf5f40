"""Installs bayeslab in a running kernel, and changes no package that the kernel has.

A notebook's install cell (see hosted.py) takes this script out of the wheel and runs it. So it
imports nothing of ours, and must get as far as its refusal on an old Python.
"""

from __future__ import annotations

import importlib.metadata
import importlib.util
import site
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

OLDEST_PYTHON = (3, 11)

# What notebooks import, with the oldest version that will do. The commands need more, and newer.
NEEDS = {
    "arviz-stats": "0.8",
    "cloudpickle": "3.0",
    "ipython": "7.34",
    "ipywidgets": "7.7",
    "jinja2": "3.1",
    "lazy-loader": "0.4",
    "matplotlib": "3.9",
    "numpy": "2.0",
    "openpyxl": "3.1",
    "pandas": "2.2.2",
    "scipy": "1.15",
    "seaborn": "0.13",
    "tqdm": "4.0",
}


def install(wheel: Path) -> None:
    """Add what is missing, and bayeslab last, so that a failed attempt can simply be repeated."""
    present = installed_versions()
    require_recent(present)
    missing = [name for name in NEEDS if name not in present]
    print(f"Installing {', '.join([*missing, 'bayeslab'])} ...", flush=True)
    if missing:
        pins = wheel.with_name("pins.txt")
        pins.write_text("".join(f"{name}=={present[name]}\n" for name in present), "utf-8")
        pip_install("--constraint", str(pins), *(f"{name}>={NEEDS[name]}" for name in missing))
    pip_install("--no-deps", "--no-index", str(wheel))

    # Where it may not write, as on a JupyterHub, pip uses the user's own folder. Python looks
    # there only if that existed when the kernel started.
    if site.ENABLE_USER_SITE:
        site.addsitedir(site.getusersitepackages())
    importlib.invalidate_caches()
    found = importlib.util.find_spec("bayeslab")
    if not (found and found.origin):
        raise RuntimeError("pip installed bayeslab, but this kernel cannot see it. Restart it.")
    print("Ready.")


def installed_versions() -> dict[str, Version]:
    """Of a package that is there twice, the first on the path counts, as it does for an import."""
    versions: dict[str, Version] = {}
    for each in importlib.metadata.distributions():
        about = each.metadata
        # pip would reject a pin made from a damaged record, or from a version such as 1.1build1.
        with suppress(InvalidVersion):
            if about and "Name" in about and "Version" in about:
                versions.setdefault(canonicalize_name(about["Name"]), Version(about["Version"]))
    return versions


def require_recent(present: dict[str, Version]) -> None:
    too_old = [
        f"{name} {oldest} or later (it has {present[name]})"
        for name, oldest in NEEDS.items()
        if name in present and present[name] < Version(oldest)
    ]
    if sys.version_info < OLDEST_PYTHON:
        too_old.insert(
            0, "Python {}.{} or later (it has {}.{})".format(*OLDEST_PYTHON, *sys.version_info)
        )
    if too_old:
        raise RuntimeError(
            f"This kernel is too old for bayeslab, which needs {', '.join(too_old)}. Nothing was "
            "installed. Choose a newer kernel, or ask whoever runs this one to update it."
        )


def pip_install(*arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(
            "bayeslab is not installed, because pip failed. No package that the kernel had was "
            f"changed. pip said:\n\n{done.stdout}{done.stderr}"
        )


if __name__ == "__main__":
    install(next(Path(__file__).parents[1].glob("bayeslab-*.whl")))

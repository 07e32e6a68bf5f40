"""Digests of what a run depends on, which tell a finished run from a stale one."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import bayeslab
from bayeslab.course import library

# The keys are listed apart, because a wheel has them inside the package and a checkout does not.
OUR_FOLDERS = [Path(bayeslab.__file__).parent, Path(__file__).parents[1], library.FOLDER / "keys"]
LIBRARIES = ("matplotlib", "numpy", "pandas", "scipy")


def digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8")).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def package_digest() -> str:
    """The code, data and keys of bayeslab, the same on every system."""
    files = [
        (path.relative_to(folder).as_posix(), path.read_bytes().replace(b"\r\n", b"\n"))
        for folder in OUR_FOLDERS
        for path in folder.rglob("*")
        if path.suffix in (".py", ".pyi", ".csv", ".jinja")
        and "notebooks" not in path.relative_to(folder).parts
    ]
    return digest(sorted(files))


def software_digest() -> str:
    return digest(package_digest(), [version(name) for name in LIBRARIES])


def texts_in(value: Any) -> Iterator[str]:
    """Each text in a value, however deep in lists and dictionaries."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)


def named_files(parameters: Mapping[str, Any]) -> dict[str, Path]:
    """The files that these parameters name, by the text that names them."""
    paths = {text: os.path.expanduser(text) for text in texts_in(parameters)}
    return {text: Path(path) for text, path in paths.items() if os.path.isfile(path)}


def key_files(folder: Path, notebook: str) -> dict[str, Path]:
    """The keys in a notebook's folder that its text mentions, by their paths from that folder."""
    keys = sorted((folder / "keys").glob("*.py"))
    return {f"keys/{path.name}": path for path in keys if path.stem in notebook}

"""A first cell with which a notebook installs bayeslab in a hosted kernel, such as Colab's."""

import re
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, urlsplit, urlunsplit

import nbformat
from nbformat import NotebookNode

from .notebooks import is_tagged

INSTALL_TAG = "install-bayeslab"
WHEEL = f"bayeslab-{version('bayeslab')}-py3-none-any.whl"  # this release's, at the site's root
HOST_AND_PORT = re.compile(r"([\w-]+(\.[\w-]+)*\.?|\[[\da-f:]+\])(:\d{1,5})?", re.ASCII | re.I)
WHEEL_NAME = re.compile(r"bayeslab-\d[\w.]*-py3-none-any\.whl", re.ASCII)
HOME_PAGE = re.compile(r"(/docs)?/index\.html$")

# The work is left to installer.py, which comes in the wheel, so that the cell can be short.
# A folder that happens to be called bayeslab is found too, but has no origin.
CELL = """\
# Run this cell as it is. It installs bayeslab if the kernel lacks it, and upgrades nothing.
def install_bayeslab(address):
    import importlib.util, pathlib, runpy, tempfile, urllib.request, zipfile

    found = importlib.util.find_spec("bayeslab")
    if found and found.origin:
        return
    with tempfile.TemporaryDirectory() as folder:
        wheel = pathlib.Path(folder, "{name}")
        try:
            wheel.write_bytes(urllib.request.urlopen(address, timeout=30).read())
            installer = zipfile.ZipFile(wheel).extract("bayeslab_tools/installer.py", folder)
        except Exception as error:
            raise RuntimeError(f"Could not get bayeslab from {{address}}: {{error}}") from None
        runpy.run_path(installer, run_name="__main__")


install_bayeslab("{address}")"""


def with_install_cell(notebook: Mapping[str, Any], url: str) -> NotebookNode:
    """A copy of the notebook that begins by installing from ``url``. Any earlier such cell goes."""
    address = wheel_address(url)
    name = urlsplit(address).path.rpartition("/")[2]
    source = CELL.format(name=name, address=address)
    cell = NotebookNode(cell_type="code", metadata={"tags": [INSTALL_TAG]}, source=source)
    cell.update(outputs=[], execution_count=None)
    if notebook["nbformat_minor"] >= 5:  # before which cells have no ids
        cell.id = INSTALL_TAG
    others = [each for each in notebook["cells"] if not is_tagged(each, INSTALL_TAG)]
    return nbformat.from_dict({**notebook, "cells": [cell, *others]})


def wheel_address(url: str) -> str:
    """The wheel's address, given that or the site's. Nothing is fetched.

    >>> wheel_address("https://example.org/bayes/docs/index.html")  # doctest: +ELLIPSIS
    'https://example.org/bayes/bayeslab-...-py3-none-any.whl'
    """

    def refusal(reason: str) -> ValueError:
        return ValueError(
            f"Cannot install from {url!r}: {reason}. Give the address of the course's site, such "
            "as https://example.org/bayes, or of its wheel."
        )

    if not url.strip().isprintable() or " " in url.strip():
        raise refusal("it has a space or a control character in it")
    try:
        scheme, host, path, query, _ = parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        raise refusal("its host or port is malformed") from None
    if scheme not in ("http", "https"):
        raise refusal("it does not begin with https:// or http://")
    if "@" in host:
        raise refusal("every student could read the login in it")
    if not HOST_AND_PORT.fullmatch(host) or port == 0:
        raise refusal("its host or port is malformed")

    path = HOME_PAGE.sub("", path).rstrip("/")
    name = path.rpartition("/")[2]
    if not WHEEL_NAME.fullmatch(name):
        if name.lower().endswith(".whl"):
            raise refusal("the wheel must keep its name, bayeslab-VERSION-py3-none-any.whl")
        if query or name.lower().endswith((".html", ".htm", ".ipynb", ".zip", ".gz", ".git")):
            raise refusal("it is not the site's home page")
        path += f"/{WHEEL}"
    # Percent-encoding leaves no quotation mark or backslash, so the address stays text in the cell.
    path, query = (quote(part, safe="/%:@&=+,;") for part in (path, query))
    return urlunsplit((scheme, host, path, query, ""))

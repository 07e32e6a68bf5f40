"""Running a notebook's own cells as the site is built, so that it cannot drift from the course."""

import json

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from bayeslab.course import library
from bayeslab_tools.batch.fingerprints import digest, software_digest
from bayeslab_tools.batch.single import ThisPython
from bayeslab_tools.copies import is_solution, solution_blocks
from bayeslab_tools.notebooks import code_cells, is_tagged, recorded_answers


def outputs_of(code, name, cache):
    """The outputs of some code, run after a notebook's supplied cells as far as its explorer."""
    sources = [*supplied_code(name), code]
    # The labs take minutes in all, so a build reuses whatever an earlier one left that still holds.
    saved = cache / f"{digest(software_digest(), sources)}.json"
    if not saved.exists():
        notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
        client = NotebookClient(
            notebook,
            km=ThisPython(),
            timeout=600,
            startup_timeout=300,
            resources={"metadata": {"path": str(library.FOLDER)}},
            extra_arguments=["--log-level=ERROR"],
        )
        client.execute(cleanup_kc=True)
        cache.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(notebook.cells[-1].outputs), encoding="utf-8")
    return json.loads(saved.read_text(encoding="utf-8"))


def supplied_code(name):
    for cell in code_cells(nbformat.read(library.notebooks()[name], as_version=4)):
        is_answer = is_solution(cell) or solution_blocks(cell.source, 0)
        if not is_answer and not recorded_answers({"cells": [cell]}):
            yield cell.source
        if is_tagged(cell, "explorer"):
            return

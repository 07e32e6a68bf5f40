"""What must hold of every notebook as it is stored."""

import re

import jupytext
import nbformat
import pytest
from jupytext.config import load_jupytext_config
from support import NOTEBOOKS
from support.course import (
    LABS,
    NAMES,
    assert_pair_agrees,
    defaults,
    prose,
    stored,
    tagged,
    wrong_checks,
)
from support.refresh import HEADER, faults

every_notebook = pytest.mark.parametrize("name", NAMES)


@every_notebook
def test_the_pair_agrees(name):
    assert_pair_agrees(name)
    assert (NOTEBOOKS / f"{name}.py").read_text(encoding="utf-8").startswith(HEADER)


@every_notebook
def test_saving_the_notebook_would_write_the_same_script(name):
    script = NOTEBOOKS / f"{name}.py"
    written = jupytext.writes(stored(name), "py:percent", config=load_jupytext_config(str(script)))
    assert written == script.read_text(encoding="utf-8"), f"Run: make notebooks ONLY={name}"


@every_notebook
def test_every_cell_was_executed_cleanly_and_in_order(name):
    # nbval does not compare a cell that has no execution count.
    notebook = stored(name)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert list(faults(notebook)) == []


@every_notebook
def test_only_the_explorer_is_hidden_from_nbval(name):
    notebook = stored(name)
    hidden = [
        cell
        for cell in notebook.cells
        if any(re.match("nbval|raises", tag) for tag in cell.metadata.get("tags", []))
    ]
    assert hidden == tagged(notebook, "explorer")
    # The comments that do the same would be shown to students.
    assert not any(re.search("NBVAL_|PYTEST_VALIDATE", cell.source) for cell in notebook.cells)


@every_notebook
def test_every_figure_and_explorer_has_alt_text_in_plain_words(name):
    notebook = stored(name)
    script = jupytext.read(NOTEBOOKS / f"{name}.py", fmt="py:percent")
    for cell, written in zip(notebook.cells, script.cells, strict=True):
        alt = cell.metadata.get("alt", "")
        assert alt == written.metadata.get("alt", ""), f"Run: make notebooks ONLY={name}"
        has_figure = any("image/png" in each.get("data", {}) for each in cell.get("outputs", []))
        if has_figure or cell in tagged(notebook, "explorer"):
            assert len(alt.split()) >= 8, f'Describe the figure in # %% alt="…":\n{cell.source}'
            assert not re.search(r"[$\\]", alt), f"A screen reader would spell out the TeX: {alt}"


@every_notebook
def test_one_parameters_cell_sets_the_seed_and_papermill_sees_all_of_it(name):
    from papermill import inspect_notebook

    assert isinstance(defaults(name)["seed"], int)
    assert inspect_notebook(NOTEBOOKS / f"{name}.ipynb").keys() == defaults(name).keys()


@every_notebook
def test_the_worked_solutions_pass_their_checks(name):
    assert wrong_checks(stored(name)) == []


@every_notebook
def test_links_lead_to_other_notebooks_since_a_students_folder_has_nothing_else(name):
    text = prose(name)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+\.(?:ipynb|md|py|csv))[)#]", text)
    assert [target for target in targets if target.removesuffix(".ipynb") not in NAMES] == []


@pytest.mark.parametrize("name", LABS)
def test_a_lab_has_one_explorer(name):
    notebook = stored(name)
    calls = [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and re.search(r"\binteract\(", cell.source)
    ]
    assert len(calls) == 1
    assert calls == tagged(notebook, "explorer")

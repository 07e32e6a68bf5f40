"""Lab 12 as stored, against known values, and as it runs with other draws or without NumPyro."""

import runpy

import nbformat
import numpy as np
import pytest
from support.course import stored, wrong_checks

from bayeslab.course import dataset, keys
from bayeslab_tools.batch import execute
from bayeslab_tools.copies import blank_copy
from bayeslab_tools.notebooks import recorded

LAB = "lab_12_multilevel_models"
HIDE_THE_EXTRA = "import sys\nsys.modules.update(jax=None, numpyro=None)"


@pytest.mark.parametrize(
    ("name", "right"), [("mu", 1.49234), ("b", -0.66285), ("tau", 0.32120), ("sigma", 0.72678)]
)
def test_reference_values(name, right):
    assert recorded(stored(LAB))[f"{name}_without_uranium"] == pytest.approx(right, abs=2e-5)


def test_the_model_with_uranium_with_its_levels_integrated_out():
    houses = dataset(LAB)
    collapsed = runpy.run_path(str(keys.find(LAB)))["collapsed"]
    tau, sigma, weights, means, _ = collapsed(houses, houses["log_uranium"])
    mu, g, b = means.T
    first = {name: column[houses["county"] == 0] for name, column in houses.items()}
    own = first["log_radon"].mean() - b * first["floor"].mean()
    w = tau**2 / (tau**2 + sigma**2 / len(first["floor"]))
    level = w * own + (1 - w) * (mu + g * first["log_uranium"][0])

    results = recorded(stored(LAB))
    found = [results[name] for name in ("uranium_slope", "tau_mean", "first_county_level")]
    assert found == pytest.approx(np.array([g, tau, level]) @ weights, abs=2e-5)


def run(notebook, folder):
    path = folder / "run.ipynb"
    (outcome,) = execute([(notebook, {}, path)], at_once=1, progress=False)
    assert outcome.ok, outcome.error
    return nbformat.read(path, 4)


def text_shown(notebook):
    """What nbval would compare."""
    cells = [cell for cell in notebook.cells if "explorer" not in cell.metadata.get("tags", [])]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "".join(each.get("text") or each["data"]["text/plain"] for each in outputs)


@pytest.mark.slow
@pytest.mark.parametrize("solved", [True, False])
def test_without_the_extra_it_runs_and_says_how_to_get_it(solved, tmp_path):
    notebook = stored(LAB) if solved else blank_copy(stored(LAB))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(HIDE_THE_EXTRA))
    executed = run(notebook, tmp_path)
    assert "pip install numpyro" in text_shown(executed)
    if solved:
        assert wrong_checks(executed) == []


@pytest.mark.slow
def test_the_text_is_the_same_when_the_chaotic_chains_differ_as_on_another_processor(tmp_path):
    notebook = stored(LAB)
    changes = {"log_radon, seed=seed": "log_radon, seed=99", "rng([seed, 4])": "rng(99)"}
    for old, new in changes.items():
        (cell,) = (cell for cell in notebook.cells if old in cell.source)
        cell.source = cell.source.replace(old, new)
    assert text_shown(run(notebook, tmp_path)) == text_shown(stored(LAB))

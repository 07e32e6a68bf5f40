"""An editor, and `help`, can see what the solvers return and what the families take."""

import doctest
import inspect
import subprocess
import sys

import jedi
import pytest

import bayeslab as bl
import bayeslab.course


@pytest.mark.parametrize("solver", ["exact", "grid", "mcmc"])
def test_a_marginals_questions_are_completed(solver):
    code = f"import bayeslab as bl\npost = bl.{solver}(model, data)\npost['mu']."
    script = jedi.Script(code, project=jedi.Project(".", added_sys_path=sys.path))
    assert {"mean", "hpd", "interval"} <= {each.name for each in script.complete()}


@pytest.mark.parametrize("kind", [bl.Gamma, bl.Binomial, bl.NormalGamma, bl.BinomialBeta])
def test_the_real_keywords_are_shown(kind):
    parameters = inspect.signature(kind).parameters
    assert set(parameters) == set(kind.rules)
    assert all(each.kind is each.KEYWORD_ONLY for each in parameters.values())


def test_every_public_example_runs_as_pasted():
    # `--doctest-modules` lends an example its module's names, which a reader does not have.
    finder, runner = doctest.DocTestFinder(), doctest.DocTestRunner()
    for package in bl, bayeslab.course:
        for name in package.__all__:
            for example in finder.find(getattr(package, name), name, globs={}):
                runner.run(example)
    assert runner.failures == 0
    assert runner.tries > 100


def test_exact_loads_no_mesh_until_it_needs_one():
    code = (
        "import sys, bayeslab as bl\n"
        "post = bl.exact(bl.NormalGamma(mu=0, kappa=1, shape=2, rate=1), [1, 2])\n"
        "post.summary(), post.log_evidence, post.predictive.interval()\n"
        "assert 'bayeslab._engine.mesh' not in sys.modules\n"
        "post.derive(lambda mu: 2 * mu)\n"
        "assert 'bayeslab._engine.mesh' in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

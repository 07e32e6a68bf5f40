"""The analyst's report: its numbers by a second route, its verdicts, and the notebook as run."""

import re
import subprocess

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from support import NOTEBOOKS
from support.batch import PAPERMILL
from support.course import stored

import bayeslab as bl
from bayeslab.data.columns import Column
from bayeslab.report import Analysis, Question, misfit, models, plain, sections
from bayeslab_tools.notebooks import recorded

slow = pytest.mark.slow


def analyse(values, name="x", **settings):
    series = pd.Series(np.array(values, dtype=float), index=np.arange(len(values)) + 2)
    return Analysis("mine.csv", Column(name, series, []), Question(**settings))


def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([0, 1, 1], "yes/no"),
        ([3, 0, 4, 1], "counts"),
        ([5, 5, 5], "counts"),
        ([0, 503, 1200, 77], "counts"),
        ([0, 500, 1200, 70], "measurements"),
        ([1.5, 2, 7], "amounts"),
        ([172, 181, 165], "amounts"),
        ([20, 21, 19, 20, 21, 20, 19, 20], "amounts"),
        ([18, 21, 19, 22, 17, 20, 23, 19, 20, 21], "amounts"),
        ([-3, 2, 7], "measurements"),
        ([0, 2.5, 7], "measurements"),
        ([1e8, 1e8 + 1, 1e8 + 3], "measurements"),
    ],
)
def test_the_kind_is_judged_by_the_values(values, kind):
    assert models.likely_kinds(np.array(values, dtype=float))[0] == kind


@pytest.mark.parametrize("kind", models.LIKELIHOODS)
def test_mean_and_spread_are_what_they_say_in_every_model(kind):
    for name, likelihood in models.LIKELIHOODS[kind].items():
        if name in models.WITHOUT_SPREAD:
            assert likelihood(0.3).mean() == pytest.approx(0.3)
        else:
            sd = {"counts": np.sqrt(3 + 1.2**2), "amounts": 1.2, "measurements": 0.4}[kind]
            family = likelihood(3.0, 0.4)
            assert (family.mean(), family.sd()) == pytest.approx((3, sd))


@pytest.mark.parametrize("kind", models.LIKELIHOODS)
@pytest.mark.parametrize("ends", [(0.2, 0.6), (0.001, 0.01), (0.01, 0.999)])
def test_a_prior_holds_the_range_that_was_given(kind, ends):
    prior = models.prior_for(kind, np.array([1.0, 2.0]), *ends, None)
    assert prior.mean.interval(0.95) == pytest.approx(ends, rel=1e-4)


def test_yes_no_against_the_beta_posterior():
    analysis = analyse([1, 0, 0, 1, 0, 0, 0, 1, 0, 0], level=0.8, threshold=0.5, cost_under=3)
    found, exact = analysis.headlines(), stats.beta(4, 8)
    assert [found["average_low"], found["average_high"]] == pytest.approx(exact.interval(0.8), 1e-3)
    assert found["average_above"] == pytest.approx(exact.sf(0.5), 1e-3)
    assert found["action"] == 1  # a yes has chance 1/3, and missing it costs 3


def test_amounts_against_a_plain_sum_over_the_documented_priors():
    hours = bl.data.load("air_conditioners").hours.to_numpy()
    analysis = analyse(hours, models="Gamma, log normal", threshold=200, cost_under=3)
    m, cv = hours.mean(), hours.std(ddof=1) / hours.mean()
    z = np.linspace(-6, 6, 301)
    mean, spread = m * np.exp(np.log1p(5 * cv) * z)[:, None], cv * np.exp(1.5 * z)
    variance = np.log1p(spread**2)
    families = {
        "gamma": stats.gamma(spread**-2, scale=mean * spread**2),
        "log-normal": stats.lognorm(np.sqrt(variance), scale=mean * np.exp(-variance / 2)),
    }
    log_prior = np.add.outer(*[stats.norm.logpdf(z) + np.log(z[1] - z[0])] * 2)
    joint = {name: log_prior + sum(map(f.logpdf, hours)) for name, f in families.items()}
    for name, posterior in analysis.solved.posteriors.items():
        assert posterior.log_evidence == pytest.approx(special.logsumexp(joint[name]), abs=1e-4)
    found = analysis.headlines()
    weights, family = special.softmax(joint[found["best_model"]]), families[found["best_model"]]
    assert found["next_above"] == pytest.approx((weights * family.sf(200)).sum(), abs=1e-3)
    assert (weights * family.cdf(found["action"])).sum() == pytest.approx(0.75, abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": "poisson,normal"}, "cannot be compared with a density"),
        ({"models": "gama"}, "no model 'gama'"),
        ({"models": "gamma"}, "Row 3 holds 0, but amounts must be above 0"),
        ({"kind": "counts", "models": "normal"}, "models for counts are"),
        ({"kind": "words"}, "kind must be one of"),
        ({"level": 95}, "level must be between 0 and 1"),
        ({"threshold": "high"}, "threshold must be a number"),
        ({"cost_over": 0}, "cost_over must be a positive"),
        ({"prior_low": 1}, "both prior_low and prior_high"),
        ({"prior_low": 2, "prior_high": 1}, "must be below"),
        ({"prior_low": 0, "prior_high": 1}, "strictly above 0"),
        ({"cost_over": 1e-30}, "within a factor of"),
        ({"prior_sd": 2}, "these data are counts"),
    ],
)
def test_an_unusable_question_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        analyse([3, 0, 4, 1], **settings)


@slow
@pytest.mark.parametrize("shift", [0, -3])
def test_kilograms_and_grams_give_the_same_comparison(shift):
    kg = rng().gamma(6, 0.5, 25).round(3) + shift
    ours, theirs = analyse(kg), analyse((1000 * kg).round())
    assert theirs.solved.probabilities == pytest.approx(ours.solved.probabilities, abs=1e-4)
    assert theirs.headlines()["next_high"] == pytest.approx(
        1000 * ours.headlines()["next_high"], 1e-3
    )


@slow
def test_a_large_offset_changes_nothing_else():
    noise = rng().normal(size=20)
    near, far = analyse(noise), analyse(noise + 1e8)
    assert far.solved.probabilities == pytest.approx(near.solved.probabilities, abs=1e-4)
    assert far.headlines()["next_low"] - 1e8 == pytest.approx(
        near.headlines()["next_low"], abs=1e-2
    )
    assert "100,000,000." in repr(sections.estimates(far))


TRUTHS = {
    "Poisson": lambda: rng().poisson(4, 500),
    "negative-binomial": lambda: rng().negative_binomial(3, 0.3, 500),
    "exponential": lambda: rng().exponential(7, 500),
    "gamma": lambda: rng().gamma(3, 2, 500),
    "log-normal": lambda: rng().lognormal(0, 1, 500),
    "normal": lambda: rng().normal(0, 2, 500).round(),
    "Student-t": lambda: rng().standard_t(4, 500),
}


@slow
@pytest.mark.parametrize("truth", TRUTHS)
def test_the_true_model_wins_and_passes(truth):
    analysis = analyse(TRUTHS[truth]())
    assert analysis.solved.best == truth
    assert "None of the checks found a problem" in repr(sections.in_brief(analysis))


@slow
@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        (bl.data.load("newcomb").time, "does not fit.*1 value of at most -44"),
        (rng().normal(size=200) + rng().choice([-4, 4], 200), "does not fit"),
        (rng().poisson(8, 300) * rng().integers(2, size=300), "does not fit"),
        ([5] * 30, "does not fit"),
        (rng().normal(size=200).cumsum(), "do not look independent"),
        (np.repeat([0, 1, 0, 1], 1000), "do not look independent"),
    ],
)
def test_a_misfit_is_found(values, verdict):
    assert re.search(verdict, repr(sections.fit(analyse(values))))


@slow
def test_the_default_priors_give_honest_intervals_and_few_false_alarms():
    analyses = [analyse(sample) for sample in rng().gamma(3, 2, size=(200, 10))]
    found = pd.DataFrame([analysis.headlines() for analysis in analyses])
    covered = (found.average_low < 6) & (found.average_high > 6)
    truth = stats.gamma(3, scale=2)
    assert covered.mean() == pytest.approx(0.95, abs=0.045)  # three standard errors
    assert np.mean(truth.cdf(found.next_high) - truth.cdf(found.next_low)) == pytest.approx(
        0.95, abs=0.02
    )
    chances = np.array(
        [
            misfit.tail_counts(
                analysis.solved.posterior, analysis.values, analysis.discrete
            ).chance.min()
            for analysis in analyses
        ]
    )
    assert np.mean(chances < misfit.SURPRISING) < 0.03


def rain(generator, days):
    """Dry six days in ten, with a long-run average of 2.56."""
    return (generator.gamma(0.8, 8, days) * (generator.random(days) < 0.4)).round(1)


@pytest.mark.parametrize(
    ("values", "objection"),
    [
        ([2, 3, 4, 3, 3, 2, 4, 3, 3, 4, 3, 2], "vary less than any model of counts"),
        ([0, 12.5, 3.1, 7.7, 5.2, 9.4], "amounts that include zeros"),
        pytest.param(rng().choice([3, 4, 5], 200), "does not fit", marks=slow),
        pytest.param(rain(rng(), 200), "does not fit", marks=slow),
        pytest.param(rng().lognormal(0, 1, 100) - 0.5, "does not fit", marks=slow),
    ],
)
def test_a_model_that_the_data_contradict_gives_way_to_the_values(values, objection):
    analysis = analyse(values, threshold=3, cost_under=4)
    found, brief = analysis.headlines(), repr(sections.in_brief(analysis))
    assert objection in brief and "with no model" in brief and found["results_from"] == "values"
    assert found["average"] == pytest.approx(np.mean(values))
    quantiles = np.quantile(values, [0.5, 0.8], method="inverted_cdf")
    assert [found["next"], found["action"]] == pytest.approx(quantiles)
    assert min(values) <= found["next_low"] < found["next_high"] <= max(values)
    assert found["next_above"] == pytest.approx(np.mean(np.array(values) > 3))


PARCELS = rng().gamma(16, 3 / 16, 30).round(2)


@slow
@pytest.mark.parametrize(
    ("values", "slips"),
    [
        (np.r_[PARCELS[:7], 30], [7]),
        (np.r_[-999, PARCELS, 250], [0, 31]),
        (np.r_[PARCELS, 0], [30]),
        (np.r_[rng().poisson(3, 40), 300], [40]),
        (np.r_[[2.5] * 30, 250], [30]),
        (PARCELS, []),
        (stats.lognorm(1.5).ppf((np.arange(100) + 0.5) / 100), []),
        (rain(rng(), 200), []),
    ],
)
def test_slips_are_named_and_long_tails_are_not(values, slips):
    brief = repr(sections.in_brief(analyse(values)))
    assert re.findall(r"row (\d+) holds", brief) == [str(place + 2) for place in slips]


def test_counts_that_are_all_zero_raise_no_objection():
    assert analyse([0] * 20, kind="counts", models="Poisson").objection == ""


def test_a_model_that_was_asked_for_is_kept_with_a_caution():
    analysis = analyse([2, 3, 4, 3, 3, 2, 4, 3, 3, 4, 3, 2], models="Poisson")
    assert analysis.headlines()["results_from"] == "model"
    assert re.search("(?s)under the Poisson.*vary less", repr(sections.in_brief(analysis)))


def test_the_plain_interval_covers_the_average_of_amounts_with_zeros():
    generator = rng()
    ends = np.array([plain.average(rain(generator, 60), 0.95).interval(0.95) for _ in range(500)])
    assert np.mean((ends[:, 0] < 2.56) & (ends[:, 1] > 2.56)) == pytest.approx(0.95, abs=0.03)


def test_two_rare_values_that_meet_are_no_more_surprising_than_they_are():
    values = np.zeros(100)
    values[[40, 41]] = 1
    assert misfit.neighbours(values) == pytest.approx(2 * 99 / special.comb(100, 2), abs=0.02)


@slow
def test_a_prior_that_contradicts_the_data_is_shown_to_matter():
    values = rng().normal(0, 1, 15)
    analysis = analyse(values, prior_low=4, prior_high=5, prior_sd=1)
    assert analysis.headlines()["average"] > 2
    assert re.search("The priors matter\\..*“the default”", repr(sections.sensitivity(analysis)))


def run(folder, name, values, *settings, encoding="utf-8"):
    table = pd.DataFrame({"id": range(len(values)), name: values})
    table.to_csv(folder / "mine.csv", index=False, encoding=encoding)
    command = [*PAPERMILL, NOTEBOOKS / "your_own_data.ipynb", "report.ipynb"]
    for setting in ("path mine.csv", *settings):
        command += ["-p", *setting.split()]
    command += ["-p", "column", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]
    notebook = nbformat.read(folder / "report.ipynb", 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    return recorded(notebook), "".join(output.data.get("text/html", "") for output in outputs)


@slow
@pytest.mark.parametrize(
    ("name", "values", "settings", "kind", "words"),
    [
        ("007", [3, 0, 4, 1], ["threshold 2", "level 0.9"], "counts", "Column “007”"),
        ("ok", ["yes", "no", "no"], ["cost_under 9"], "yes/no", "Plan for yes"),
        ("重さ", [172, 181, None, 165], ["drop_empty True"], "amounts", "Dropped 1 of 4"),
        ("kg", [2.5, 2.5, 2.5], [], "amounts", "No interval can be given"),
        ("mm", [0, 0, 3.5, 0, 12.1], ["threshold 20"], "measurements", "above 20.0: 0 of 5"),
        ("stars", [3, 4, 3, 4, 4, 5, 3, 4], [], "counts", "with no model"),
        ("kg", [2.5], [], "amounts", "Add rows"),
        (
            "kg",
            [2.5],
            ["prior_low 1", "prior_high 5", "prior_sd 0.5"],
            "amounts",
            "from 1.00 to 5.00",
        ),
    ],
)
def test_the_notebook_under_papermill(tmp_path, name, values, settings, kind, words):
    results, page = run(tmp_path, name, values, *settings)
    assert results["data_kind"] == kind
    assert words in page


def test_the_stored_notebook_records_its_results_unseen_and_advises_no_action():
    notebook = stored("your_own_data")
    results = recorded(notebook)
    assert results["action"] == results["next"] and results["rows"] == 12
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.data["text/plain"] for output in outputs)
    assert "average_low" not in shown and "Plan for" not in shown
    drawing = [cell for cell in notebook.cells if "plt.show()" in cell.source]
    assert len(drawing) == 5 and all(cell.metadata.alt for cell in drawing)


@slow
def test_a_columns_name_stays_text(tmp_path):
    _, page = run(tmp_path, r"<b>net</b> **kg** $\nosuch{$", [-1.5, 2.5, 0.25])
    assert "&lt;b&gt;net&lt;/b&gt; **kg** <span>$</span>" in page
    assert "<b>" not in page


@slow
def test_a_file_in_another_encoding(tmp_path):
    results, page = run(tmp_path, "Вес", [1.5, 2.5, 4], "encoding cp1251", encoding="cp1251")
    assert results["rows"] == 3
    assert "Column “Вес”" in page


@slow
def test_a_million_rows(tmp_path):
    values = rng().gamma(3, 2, 1_000_000)
    results, _ = run(tmp_path, "kg", values)
    assert (results["rows"], results["best_model"]) == (1_000_000, "gamma")
    interval = stats.norm(values.mean(), values.std() / 1000).interval(0.95)
    assert (results["average_low"], results["average_high"]) == pytest.approx(interval, abs=1e-4)

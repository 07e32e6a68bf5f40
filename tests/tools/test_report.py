"""`bayeslab report`: the page's numbers by a second route, what it may hold, and its messages."""

import re
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import stats
from support.browser import browser_page
from typer.testing import CliRunner

from bayeslab_tools import page as page_module
from bayeslab_tools.cli import app

slow = pytest.mark.slow
KG = np.random.default_rng(1).gamma(16, 3 / 16, 40).round(2)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(values, name="kg", path="mine.csv"):
    pd.DataFrame({"id": range(len(values)), name: values}).to_csv(path, index=False)
    return path


def command(path, *options, column="kg", out="out.html"):
    return CliRunner().invoke(
        app, ["report", str(path), "--column", column, "--out", out, *options]
    )


def report(path, *options, column="kg"):
    """The page, all its words, and what the terminal showed."""
    done = command(path, *options, column=column)
    assert done.exit_code == 0, done.output
    page = BeautifulSoup(Path("out.html").read_text(encoding="utf-8"), "html.parser")
    return page, " ".join(page.body.get_text().split()), done.output


@slow
def test_a_page_fit_to_send(tmp_path):
    page, words, terminal = report(tmp_path / save(KG), "--unit", "kg", "--threshold", "4")
    assert page.title.text == page.h1.text == "Report on “kg”"
    assert page.time["datetime"] == str(date.today()) and page.h2.text == "Findings"
    assert "mine.csv" in words and tmp_path.name not in str(page)
    assert not re.search(r"_|--|threshold|[Pp]lan\b|action", words) and "--cost-over" in terminal
    assert not page.select("script, code, pre, a") and "//" not in page.style.text
    addresses = [tag.get("src") or tag["href"] for tag in page.select("[src], [href]")]
    assert all(address.startswith("data:") for address in addresses)
    assert len({image["alt"] for image in page.select("img")}) == 5
    numbers = re.findall(r"([\d.]+) kg", words) + re.findall(
        r"[\d.]+", page.select(".results td")[0].text
    )
    assert len(numbers) > 15 and {len(number.partition(".")[2]) for number in numbers} == {2}


@slow
def test_yes_no_against_the_beta_posterior():
    answers = ["yes", "no", "no", "no", "yes", "no", "no", "yes", "no", "no"]
    _, words, _ = report(save(answers), "--level", "0.8", "--cost-under", "3", "--threshold", "0.5")
    exact = stats.beta(4, 8)
    assert f"chance of a yes is about {exact.median():.0%}" in words
    assert "80% it lies from {:.0%} to {:.0%}".format(*exact.interval(0.8)) in words
    assert f"above 50% is {exact.sf(0.5):.0%}" in words
    assert "Plan for yes" in words and f"plan is wrong is {1 - exact.mean():.0%}" in words


@slow
def test_counts_against_a_plain_sum_over_the_prior():
    counts = np.random.default_rng(1).poisson(4, 30)
    _, words, _ = report(save(counts), "--models", "Poisson", "--cost-under", "9")
    rates = np.linspace(2, 7, 20001)
    weights = stats.lognorm.pdf(rates, 1.5, scale=counts.mean() + 0.5 / 30)
    weights *= stats.poisson.pmf(counts[:, None], rates).prod(axis=0)
    weights /= weights.sum()
    low, median, high = rates[np.searchsorted(weights.cumsum(), [0.025, 0.5, 0.975])]
    assert (
        f"about {median:.2f}. With probability 95% it lies from {low:.2f} to {high:.2f}." in words
    )
    short = stats.poisson.sf(np.arange(20)[:, None], rates) @ weights
    plan = np.argmax(short <= 0.1)
    assert f"Plan for {plan}." in words and f"next value is {short[plan]:.0%}" in words


@slow
@pytest.mark.parametrize("path", ["mine.csv", "mine.xlsx"])
def test_an_outlier_has_its_spreadsheet_row_and_the_interval_its_name(path):
    rows = [[None, None], ["Parcels\nin May", None], [None, None], ["id", "kg"]]
    rows += [["a", None], [None, None], *(["b", kg] for kg in KG), ["c", 250], ["d", 3]]
    table = pd.DataFrame(rows)
    (table.to_csv if path == "mine.csv" else table.to_excel)(path, index=False, header=False)
    _, words, terminal = report(path, "--drop-empty")
    assert f"row {rows.index(['c', 250]) + 1} holds 250.00" in words
    assert f"whose plain mean is {np.r_[KG, 3].mean():.2f}" in words and "Dropped 1 of 43" in words
    values = np.r_[KG, 250, 3]
    logs = stats.t(41, np.log(values.mean()), stats.sem(values) / values.mean()).interval(0.95)
    assert "on the log scale, is from {:.2f} to {:.2f}".format(*np.exp(logs)) in words
    assert "--models" in terminal and "With probability" not in words


@slow
@pytest.mark.parametrize(("factor", "written"), [(1e6, "1,820,000"), (1e-9, "1.82×10⁻⁹")])
def test_large_and_small_values_keep_their_figures(factor, written):
    values = np.r_[KG, -40]
    assert values.mean() == pytest.approx(1.82, abs=0.005)
    _, words, _ = report(save(values * factor))
    assert f"The long-run average is about {written}. This is the plain mean" in words


@slow
def test_users_text_stays_text_and_fits_a_phone():
    name, unit = r'<script>x</script> $\no{$ *a* | {{ 7*7 }} "' + "W" * 50, r'"><b>$\no{${{ 1 }}'
    path = save(KG * 1e9, name, "{{ 2 }} $a$ &amp;.csv")
    page, words, _ = report(path, "--unit", unit, "--cost-over", "2", column=name)
    assert name in page.h1.text and path in words and f"000 {unit}." in words
    assert not page.select("script, b") and unit in page.select("img")[1]["alt"]
    with browser_page() as tab:
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.set_viewport_size({"width": 390, "height": 800})
        tab.goto(Path("out.html").resolve().as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        assert tab.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert [url[:5] for url in requests if not url.startswith("data:")] == ["file:"]


def test_advice_goes_to_the_terminal_and_facts_to_the_page(monkeypatch):
    monkeypatch.setattr(page_module, "DRAWINGS", {})
    Path("mine.csv").write_text("kg\n1.234\n")
    _, words, terminal = report("mine.csv")
    assert "only the value 1.234" in words and "read as a decimal point" in words
    assert "set --decimal to" in terminal and "--prior-low, --prior-high and --prior-sd" in terminal
    assert not re.search(r"\bset\b|prior", words)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (b"id,kg\n1,\n2,3\n", "", "row 2 is empty .* add --drop-empty to"),
        (b"id;kg\n1;1.234\n2;950\n", "", "Set --decimal to"),
        (b"kg\n1\n", "--decimal x", "^Error: --decimal must"),
        (b"kg\n1\xe9\n", "", "it has, with --encoding: Windows"),
        (b"kg\nprior_low\n", "", "holds 'prior_low'"),
        (b"kg\n1\n", "--level 95", "^Error: --level must"),
        (b"kg\n1\n", "--kind words", "^Error: --kind must"),
        (b"kg\n1\n", "--threshold nan", "^Error: --threshold must"),
        (b"kg\n1\n", "--cost-over 0", "^Error: --cost-over must"),
        (b"kg\n1\n", "--prior-low 1", "both --prior-low and --prior-high"),
        (b"kg\n3\n0\n", "--prior-sd 1", "--prior-sd is for"),
        (b"kg\n3\n1e200\n", "", "Row 3 holds the largest value"),
    ],
)
def test_a_refusal_names_the_commands_options_and_keeps_an_earlier_page(text, options, message):
    Path("mine.csv").write_bytes(text)
    Path("out.html").write_text("earlier")
    done = command("mine.csv", *options.split())
    assert done.exit_code == 2 and re.search(message, done.output), done.output
    assert Path("out.html").read_text() == "earlier"


def test_two_sheets_call_for_the_option(monkeypatch):
    monkeypatch.setattr(page_module, "DRAWINGS", {})
    with pd.ExcelWriter("mine.xlsx") as book:
        for sheet in ("May", "June"):
            pd.DataFrame({"kg": [2.5]}).to_excel(book, sheet_name=sheet, index=False)
    assert "Name one with --sheet" in command("mine.xlsx").output
    assert "From mine.xlsx, sheet June" in report("mine.xlsx", "--sheet", "June")[1]


@pytest.mark.parametrize("out", ["mine.html", "./mine.html", "link.html", "other.csv"])
def test_no_file_of_data_is_overwritten(out):
    data = Path(save(KG, path="mine.html")).read_bytes()
    Path("link.html").hardlink_to("mine.html")
    save(KG, path="other.csv")
    assert command("mine.html", out=out).exit_code == 2
    assert Path(out).read_bytes() == data


def test_ctrl_c_leaves_no_half_page(monkeypatch, tmp_path):
    def interrupted(path, content):
        path.write_text("<!DOCTYPE")
        raise KeyboardInterrupt

    save([2.5])
    monkeypatch.setattr(page_module, "DRAWINGS", {})
    monkeypatch.setattr(Path, "write_bytes", interrupted)
    assert command("mine.csv").exit_code == 130
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]

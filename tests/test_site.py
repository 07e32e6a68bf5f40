"""`make site` builds without warnings, gives no answer away, and works with no network."""

import json
import re
import subprocess
import sys
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from sphinx.search.en import SearchEnglish
from support import ROOT
from support.course import LABS, NAMES, stored, tagged
from support.refresh import execute

import bayeslab
import bayeslab.course
from bayeslab.course import keys
from bayeslab_tools import hosted
from bayeslab_tools.copies import blank_copy, solved_copy
from bayeslab_tools.notebooks import WRITTEN_ANSWER, code_cells, recorded_answers

pytestmark = pytest.mark.slow

LAPTOP, PHONE = 1280, 390
# How far a formula may shrink to fit. At 0.7, its letters are as large as the code's.
LEAST_SCALE = {LAPTOP: 0.99, PHONE: 0.7}

# What a reader cannot see the whole of, with every fold open.
CUT_OFF = """async leastScale => {
  document.querySelectorAll("article details").forEach(fold => fold.open = true);
  await window.MathJax?.startup?.promise;
  await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  const edge = document.querySelector("article").getBoundingClientRect().right + 1;
  const hasCue = element => element.closest(".scrolls")?.previousSibling.checkVisibility();
  const isCut = element => element.getBoundingClientRect().right > edge
    || getComputedStyle(element).overflowX != "visible"
    && element.scrollWidth > element.clientWidth + 1;
  const isTiny = element => element.matches("mjx-container > svg")
    && element.getBoundingClientRect().width < leastScale * element.width.baseVal.value - 1;
  const unseen = "svg *, mjx-assistive-mml, mjx-assistive-mml *, .copybtn, .copybtn *";
  return [...document.querySelectorAll(`article :not(${unseen})`)]
    .filter(element => isCut(element) && !hasCue(element) || isTiny(element))
    .map(element => `${element.tagName}: ${element.parentNode.textContent.slice(0, 60)}`);
}"""


def test_the_site(page, tmp_path):
    # One test, since each process that ran a part of it would build the site again.
    folder = tmp_path.resolve() / "site"
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            site = build(folder, f"http://127.0.0.1:{server.server_port}")
            assert list(broken_links(site)) == []
            assert_every_name_is_described(site)
            for name in NAMES:
                assert_nothing_is_given_away(site, name)
                assert_folds_are_whole(site, name)
                assert_downloads_are_the_copies(site, name)
            assert_figures_are_described(site)
            assert_nothing_is_cut_off(site, page)
            assert_a_reader_can_work(site, page)
            assert_search_quotes_open_text(site, page)
        finally:
            server.shutdown()


def build(folder, address):
    options = [f"SITE={folder}", f"URL={address}", f"PY={sys.executable}", "READY="]
    done = subprocess.run(["make", "site", *options], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "WARNING" not in done.stderr
    pages = {
        path.relative_to(folder).as_posix(): BeautifulSoup(path.read_bytes(), "html.parser")
        for path in folder.rglob("*.html")
        if "_static" not in path.parts
    }
    index = (folder / "searchindex.js").read_text(encoding="utf-8")
    index = json.loads(index.removeprefix("Search.setIndex(").removesuffix(")"))
    return SimpleNamespace(folder=folder, address=address, pages=pages, index=index)


def broken_links(site):
    pages = {site.folder / name: page for name, page in site.pages.items()}
    ids = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    for path, page in pages.items():
        for tag in page.select("article a[href], img[src], script[src]"):
            link = urlsplit(tag.get("href") or tag["src"])
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if link.scheme:
                is_fine = tag.name == "a"  # nothing is loaded from another host
            else:
                is_fine = target.exists() and link.fragment in {"", *ids.get(target, ())}
            if not is_fine:
                yield f"{path.name}: {link.geturl()}"


def assert_every_name_is_described(site):
    described = {tag["id"].split(".")[-1] for tag in site.pages["docs/api.html"].select("dt[id]")}
    public = {
        name
        for package in (bayeslab, bayeslab.course)
        for name in package.__all__
        if callable(getattr(package, name))
    }
    assert public - described == set()


def words(text):
    return set(re.findall(r"[^\W_]+", text.lower()))


def open_part(site, name):
    """What shows of a notebook with every fold closed, apart from the site's own furniture."""
    article = BeautifulSoup(str(site.pages[f"notebooks/{name}.html"].article), "html.parser")
    for tag in article.select("details, .downloads, .explorer, .headerlink, style"):
        tag.extract()
    return article


def assert_nothing_is_given_away(site, name):
    """All that is shown or indexed is in the student's copy, run with no question answered."""
    article, blank = open_part(site, name), blank_copy(stored(name))
    shown_code = [tag.get_text().strip() for tag in article.select(".cell_input")]
    assert shown_code == [cell.source.strip() for cell in code_cells(blank)], name

    # No supplied cell of a lab can see an answer, so only the exercises need running.
    if name.startswith("exercise"):
        execute(blank, site.folder)
    else:
        for cell in code_cells(blank):
            solved = stored(name).cells[int(cell.id.removeprefix("cell-")) - 1]
            cell.outputs = solved.outputs if solved.source == cell.source else []
    allowed = words(" ".join(cell.source.replace(WRITTEN_ANSWER, "") for cell in blank.cells))
    for tag, cell in zip(article.select("div.cell"), code_cells(blank), strict=True):
        data = [output.get("data", {"text/plain": output.get("text")}) for output in cell.outputs]
        assert len(tag.select("img")) <= sum("image/png" in each for each in data), cell.source
        texts = (text for each in data for kind, text in each.items() if kind.startswith("text/"))
        allowed |= words(" ".join(texts))
    for tag in article.select(".cell_input"):
        tag.extract()
    assert words(article.get_text(" ")) - allowed <= {"split"}, name  # Sphinx adds it to formulas
    assert not re.search(r"\w: right\.|\d+ of \d+ parts", article.get_text()), name

    number = site.index["docnames"].index(f"notebooks/{name}")
    indexed = {
        term
        for term, pages in site.index["terms"].items()
        if number in (pages if isinstance(pages, list) else [pages]) and term.isalnum()
    }
    allowed |= words("download blank solved how to run it; hint 1 of 2 3 4; solution")
    allowed |= words("what this shows once you have solved; question; quick check")
    stems = {SearchEnglish({}).stem(word) for word in allowed}
    assert {term.lower() for term in indexed} - stems - allowed == set(), name


def assert_folds_are_whole(site, name):
    """Every part has its hints and then its solution, closed, and no solution is lost."""
    page, solved = site.pages[f"notebooks/{name}.html"], stored(name)
    assert not page.select("article details[open]"), name
    titles = [tag.get_text() for tag in page.select("article summary")]
    for label in {record["part"] for record in recorded_answers(solved)}:
        (first_hint,) = [
            at for at, title in enumerate(titles) if re.fullmatch(f"Hint 1 .* {label}", title)
        ]
        solution = next(title for title in titles[first_hint:] if not title.startswith("Hint"))
        assert label in re.findall(r"\w+", solution), (name, label)
    source = " ".join(cell.source for cell in solved.cells if "all_right" not in cell.source)
    source = re.sub(r"(BEGIN|END) SOLUTION|\]\(.*?\)|\b\d+\.|```\w+", " ", source)
    lost = words(source) - words(page.article.get_text(" "))
    assert lost <= words("The slider needs a running notebook"), name


def assert_downloads_are_the_copies(site, name):
    links = site.pages[f"notebooks/{name}.html"].select(".downloads a[download]")
    makers = [blank_copy, solved_copy] if name in keys.names() else [solved_copy]
    for link, make in zip(links, makers, strict=True):
        offered = nbformat.read(site.folder / "notebooks" / link["href"], as_version=4)
        nbformat.validate(offered)
        assert offered.cells[1:] == make(stored(name)).cells
        assert hosted.wheel_address(site.address) in offered.cells[0].source
    wheel = site.folder / hosted.wheel_address(site.address).removeprefix(f"{site.address}/")
    assert f"bayeslab/course/notebooks/{name}.ipynb" in zipfile.ZipFile(wheel).namelist()


def assert_figures_are_described(site):
    for name, page in site.pages.items():
        assert [tag for tag in page.select("article img") if len(tag["alt"].split()) < 6] == [], (
            name
        )


def assert_nothing_is_cut_off(site, page):
    faults = []
    for name in (name for name, soup in site.pages.items() if soup.article):
        page.goto(f"{site.address}/{name}")
        for width, least_scale in LEAST_SCALE.items():
            page.set_viewport_size({"width": width, "height": 900})
            faults += [(name, width, each) for each in page.evaluate(CUT_OFF, least_scale)]
        # MathJax draws a bad formula as an error box, and an unknown command in red.
        unrendered = ".math:not(:has(svg)), .math:has([data-mjx-error], g[fill=red])"
        assert page.locator(unrendered).all_inner_texts() == [], name
    assert faults == []

    # The control: the same look does find a formula and a line of text that do not fit.
    page.goto(f"{site.address}/notebooks/exercise_07_air_conditioners.html")
    page.add_style_tag(content="article pre { white-space: pre !important } .math { width: 9rem }")
    assert {"PRE", "svg"} <= {each.split(":")[0] for each in page.evaluate(CUT_OFF, 0.7)}


def assert_a_reader_can_work(site, page):
    page.goto(site.address)
    expect(page.locator("article blockquote")).to_contain_text("common slip")
    assert_sliders_move(page)
    for name in LABS:
        assert tagged(stored(name), "explorer"), name
        page.goto(f"{site.address}/notebooks/{name}.html")
        assert_sliders_move(page)

    page.goto(f"{site.address}/notebooks/exercise_02_poisson_rate.html")
    second_hint = page.get_by_text(re.compile("Hint 2 of . for 2a"))
    expect(second_hint).to_be_hidden()
    page.get_by_text(re.compile("Hint 1 of . for 2a")).click()
    expect(second_hint).to_be_visible()
    solution = page.locator("details.solution:has(.cell_input)").first
    expect(solution.locator(".cell_input").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator(".cell_input").first).to_be_visible()


def assert_sliders_move(page):
    figure = page.locator(".explorer img")
    for slider in page.locator(".explorer input").all():
        frames = set()
        for key in "Home", "End":
            slider.press(key)
            figure.evaluate("image => image.decode()")  # fails if the frame is missing
            frames.add(page.request.get(figure.evaluate("image => image.src")).body())
        assert len(frames) == 2, page.url
    expect(figure).to_be_visible()


def assert_search_quotes_open_text(site, page):
    for query, name in (
        ("Lindley", "lab_04"),
        ("shortlist", "exercise_09"),
        ("Lomax", "exercise_01"),
    ):
        page.goto(f"{site.address}/search.html?q={query}")
        result = page.locator(f"#search-results li:has(a[href*={name}]) .context").first
        expect(result).to_contain_text(query)
        snippet = result.inner_text().strip(".")
        (whole_name,) = (each for each in NAMES if each.startswith(name))
        assert (
            words(snippet.partition(" ")[2].rpartition(" ")[0])
            - words(open_part(site, whole_name).get_text(" ") + " α β γ δ θ κ λ μ ν π ρ σ τ φ")
            == set()
        )
        snippets = page.locator("#search-results .context").all_inner_texts()
        assert [each for each in snippets if re.search(r"\\\(|\\\[|Contents|Hint \d", each)] == []

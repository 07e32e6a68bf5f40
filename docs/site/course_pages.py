"""The Sphinx extension that turns the notebooks and the manual into the course's site.

It all happens as Sphinx reads the files, so the files themselves stay plain Markdown and notebooks.
"""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import downloads
import explorers
import jinja2
import nbformat
from docutils import nodes
from folds import CLOSING, page_cells
from kernel import outputs_of
from nbformat.v4 import new_markdown_cell

from bayeslab.course import dataset, keys, library
from bayeslab_tools import hosted
from bayeslab_tools.notebooks import is_tagged
from bayeslab_tools.pool import cores

START, RUN = "00_start_here", "docs/site/run"
MANUAL = ["students", "lecturers", "batch", "analysts", "pitfalls"]
REFERENCE = ["api", "solvers", "performance", "contributing", "writing-checks", "/CHANGELOG"]

# The home page shows one lab's explorer, and what the first check says to the slip that it invites.
HOME_EXPLORER = "lab_00_bayes_rule"
HOME_SLIP = 'share = throws.sum()\ncheck("1", share)'
NEEDS_KERNEL = re.compile(r"\(The slider needs a running notebook\.\)".replace(" ", r"\s+"))


@cache
def stored(name):
    return nbformat.read(library.notebooks()[name], as_version=4)


def contents():
    """The sidebar, as toctree directives. The notebooks keep the order of the course's map."""
    text = "\n".join(cell.source for cell in stored(START).cells)
    course = re.findall(r"^\|.*\((\w+)\.ipynb\)", text, flags=re.M)
    others = [name for name in library.notebooks() if name not in [START, *course]]
    trees = []
    for caption, pages in {
        "": [f"/{RUN}"],
        "The course": [f"/notebooks/{name}" for name in [START, *course]],
        "More notebooks": [f"/notebooks/{name}" for name in others],
        "Manual": MANUAL,
        "Reference": REFERENCE,
    }.items():
        options = [":hidden:", *([f":caption: {caption}"] if caption else [])]
        trees.append("\n".join(["```{toctree}", *options, "", *pages, "```"]))
    return "\n\n".join(trees)


def hints(name):
    if name not in keys.names():
        return {}
    key = keys.Key(name, dataset(name))
    return {label: key.spec(label)["hints"] for label in key}


def notebook_page(app, name):
    solved, parts = stored(name), hints(name)
    offer = downloads.offer(name, solved, bool(parts), Path(app.outdir), app.config.site_url)
    first, *rest = page_cells(solved, parts)
    title, _, opening = first.source.partition("\n")
    cells = [new_markdown_cell(f"{title}\n\n{offer}\n\n{opening}")]
    for cell in rest:
        cell.source = NEEDS_KERNEL.sub("", cell.source)  # which here it does not
        if alt := cell.metadata.get("alt"):
            cell.metadata["mystnb"] = {"image": {"alt": alt}}
        cells.append(cell)
        if is_tagged(cell, "explorer"):
            cells.append(new_markdown_cell(app.explorers[name]))
    for number, cell in enumerate(cells):
        cell.id = str(number)
    language = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=language))


def home_page(app, text):
    """The page with the showcase in place of its comment, and the sidebar."""
    (reply,) = outputs_of(HOME_SLIP, START, Path(app.doctreedir, "outputs"))
    template = jinja2.Template(Path(app.confdir, "showcase.md").read_text(encoding="utf-8"))
    showcase = template.render(
        explorer=app.explorers[HOME_EXPLORER], slip=HOME_SLIP, reply=reply["data"]["text/markdown"]
    )
    return re.sub("<!--.*-->", lambda _: showcase, text) + "\n\n" + contents()


def require_address(app, config):
    """Refuse a bad URL at once, and without Sphinx's report of a crash."""
    try:
        if config.site_url:
            hosted.wheel_address(config.site_url)
    except ValueError as error:
        sys.exit(f"Error: {error}")


def before_reading(app):
    """Build the wheel, and draw the explorers, one lab to a core."""
    site, saved = Path(app.outdir), Path(app.doctreedir, "outputs")
    downloads.write_wheel(app.srcdir, site)
    with ThreadPoolExecutor(cores()) as threads:
        drawing = {
            name: threads.submit(explorers.draw, name, cell.metadata["alt"], site, saved)
            for name in library.notebooks()
            for cell in stored(name).cells
            if is_tagged(cell, "explorer")
        }
    app.explorers = {name: each.result() for name, each in drawing.items()}


def on_reading(app, page, source):
    if page == app.config.root_doc:
        source[0] = home_page(app, source[0])
    elif page == RUN:
        template = jinja2.Template(source[0])
        source[0] = template.render(wheel=hosted.WHEEL, url=app.config.site_url)
    elif page.startswith("notebooks/"):
        source[0] = notebook_page(app, page.removeprefix("notebooks/"))


def keep_out_of_search(app, doctree):
    """Give folds, formulas, outputs and explorers the class that Sphinx's index passes over."""
    depth = 0
    for node in doctree.findall(nodes.Element):
        html = node.astext() if isinstance(node, nodes.raw) else ""
        is_formula = isinstance(node, nodes.math | nodes.math_block)
        is_output = "cell_output" in node["classes"] or 'class="explorer"' in html
        if html.startswith(("<details", CLOSING)):
            depth += html.count("<details") - html.count(CLOSING)
        elif depth or is_formula or is_output:
            node["classes"].append("no-search")


def setup(app):
    app.add_config_value("site_url", "", "env")
    app.connect("config-inited", require_address)
    app.connect("builder-inited", before_reading)
    app.connect("source-read", on_reading)
    app.connect("doctree-read", keep_out_of_search)

"""`bayeslab report`: the analyst's report as one page that holds all it shows."""

import base64
import io
import re
from collections.abc import Callable
from datetime import date
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

import bayeslab as bl
from bayeslab.data.columns import open_column
from bayeslab.report import Analysis, Question, figures, sections

from .files import write_all

DRAWINGS: dict[str, Callable[[Analysis], None]] = {
    "data": figures.data,
    "average": figures.average,
    "forecast": figures.forecast,
    "sensitivity": figures.sensitivity,
    "fit": partial(figures.fit, seed=1),
}
DPI = 200  # sharp on a dense screen and on paper

# The package's messages name Python's arguments. This is how the command spells them.
SPELLINGS = {
    r"set drop_empty to True": r"add --drop-empty",
    r"([Ss]et) (decimal|kind|models) to": r"\1 --\2 to",
    r"^(?:The parameter )?(decimal|kind|level|threshold) must": r"--\1 must",
    r"(?:The parameter )?\b(prior|cost)_(low|high|sd|over|under)\b(?!\.\w)": r"--\1-\2",
    r"as `sheet`": r"with --sheet",
    r"encoding= \(or --encoding\)": r"--encoding",
}
QUOTED = re.compile(r"""((?<!\w)'[^']*'|"[^"]*")""")


def in_options(message: str) -> str:
    """A message in the command's terms. What it quotes is the user's own text, and stays.

    >>> in_options("Give both prior_low and prior_high; got 'prior_low'.")
    "Give both --prior-low and --prior-high; got 'prior_low'."
    """
    pieces = QUOTED.split(message)
    for pattern, spelling in SPELLINGS.items():
        pieces[::2] = [re.sub(pattern, spelling, piece) for piece in pieces[::2]]
    return "".join(pieces)


def write_report(
    path: Path, column: str, out: Path, reading: dict[str, Any], settings: dict[str, Any]
) -> str:
    """Write the page, and return the advice that is for the analyst alone."""
    path, out = path.expanduser(), out.expanduser()
    if path.exists() and out.exists() and out.samefile(path):
        raise ValueError("--out names the file of data, which would be lost. Give another name.")
    if out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so --out must end in .html; got {out.name!r}.")
    has_sheet = reading["sheet"] and path.suffix.lower().startswith(".xls")
    source = f"{path.name}, sheet {reading['sheet']}" if has_sheet else path.name
    try:
        question = Question(**settings)
        analysis = Analysis(source, open_column(path, column, **reading), question)
        page = render(analysis)
    except (ValueError, bl.ConvergenceError) as error:
        raise ValueError(in_options(str(error))) from None
    write_all([(out, page.encode("utf-8", errors="replace"))])
    advice = in_options(repr(sections.advice(analysis)))
    if analysis.answer and not question.has_costs:
        advice += "\nTo add what to plan for, give --cost-over and --cost-under."
    return advice.strip()


def render(analysis: Analysis) -> str:
    """The whole page."""
    plt.switch_backend("agg")
    with plt.rc_context():
        bl.plots.use_theme()
        plt.rcParams["axes.formatter.use_mathtext"] = True  # ×10⁹ in place of 1e9
        pictures = {name: _picture(draw, analysis) for name, draw in DRAWINGS.items()}
    layout = files(__package__).joinpath("page.jinja").read_text(encoding="utf-8")
    page = sections.TEMPLATES.from_string(layout).render(
        report=analysis, say=sections.sentences(analysis), pictures=pictures, today=date.today()
    )
    return re.sub(r"\s*\n\s*", "\n", page)


def _picture(draw: Callable[[Analysis], None], analysis: Analysis) -> str | None:
    """What `draw` draws, if anything, as a PNG in base 64."""
    before = plt.get_fignums()
    draw(analysis)
    if plt.get_fignums() == before:
        return None
    png = io.BytesIO()
    plt.savefig(png, format="png", dpi=DPI)
    plt.close()
    return base64.b64encode(png.getvalue()).decode()

"""The report's sections. Each is a macro of `sentences.jinja`, which holds all their words."""

import re
from functools import partial
from typing import Any

import jinja2
from markupsafe import Markup

from ..course import record
from .analysis import Analysis
from .precision import Precision, percent, roughly

# Autoescaping is what keeps a column's name, a unit and a file's name as text.
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
)
TEMPLATES.filters.update(percent=percent, roughly=roughly, commas="{:,.15g}".format)


def sentences(analysis: Analysis) -> Any:
    """The template's macros, speaking of this analysis."""
    facts = {"report": analysis, "question": analysis.question, "precision": Precision(analysis)}
    return TEMPLATES.get_template("sentences.jinja").make_module(facts)


class Passage:
    """One section, as a notebook or a terminal shows it."""

    def __init__(self, section: str, analysis: Analysis) -> None:
        if analysis.answer is None and section not in ("in_brief", "advice", "what_was_read"):
            section = "no_model"
        self.html = " ".join(str(getattr(sentences(analysis), section)()).split())

    def __repr__(self) -> str:
        lines = (Markup(line).striptags() for line in re.split("</p>|</tr>", self.html))
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        # Renderers look for formulas between dollar signs, unless an element stands between them.
        page = self.html.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
        return f'<div class="tex2jax_ignore mathjax_ignore">{page}</div>'


in_brief = partial(Passage, "in_brief")
advice = partial(Passage, "advice")
what_was_read = partial(Passage, "what_was_read")
models_and_priors = partial(Passage, "models_and_priors")
comparison = partial(Passage, "comparison")
estimates = partial(Passage, "estimates")
next_value = partial(Passage, "next_value")
sensitivity = partial(Passage, "sensitivity")
fit = partial(Passage, "fit")
best_action = partial(Passage, "best_action")


def show_and_record(analysis: Analysis) -> None:
    """Show the findings in words, and store them by name for `bayeslab run` to collect."""
    from IPython.display import display
    from IPython.utils.capture import capture_output

    with capture_output() as table:
        record(**analysis.headlines())
    display(in_brief(analysis), metadata=table.outputs[0].metadata if table.outputs else None)

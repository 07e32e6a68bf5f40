"""A notebook's page: the student's copy, with hints and then the solution folded under each part.

The open text comes from ``blank_copy``, the one place that decides what a student may see.
"""

import copy
import re
from textwrap import dedent

from nbformat.v4 import new_markdown_cell

from bayeslab_tools.copies import MARKER, blank_copy, is_solution, solution_blocks
from bayeslab_tools.notebooks import WRITTEN_ANSWER, recorded_answers

OPENING, CLOSING = '<details class="{kind}"><summary>{title}</summary>', "</details>"
# A supplied cell that draws only once some parts are right shows their answers.
WAITS_FOR = re.compile(r"check\.passed\((.*?)\)")


def page_cells(solved, hints):
    """The cells of a notebook's page. ``hints`` holds the list for each part, by its label."""
    blanks = {cell.id: cell for cell in blank_copy(solved).cells}
    page, part = [], Part(hints)
    for number, cell in enumerate(solved.cells, start=1):
        blank = blanks.get(f"cell-{number}")
        blocks = solution_blocks(cell.source, number)
        if is_solution(cell):
            if "assert_all_right" not in cell.source:  # for the tests, not readers
                part.add(cell)
        elif blocks and cell.cell_type == "code":
            if part.labels:  # a second answer to the same text
                page += part.folds()
            page.append(blank)
            part.add(cell)
        elif records := recorded_answers({"cells": [cell]}):
            page.append(blank)
            part.labels += [record["part"] for record in records]
        else:
            page += part.folds() + supplied(cell, blank, blocks, part)
    return page + part.folds()


def supplied(cell, blank, blocks, part):
    """What shows of a question or a supplied cell. Whatever would give an answer joins ``part``."""
    if cell.cell_type == "markdown":
        lines, shown = cell.source.split("\n"), []
        first, *rest = blank.source.split(WRITTEN_ANSWER)
        for block, text_after in zip(blocks, rest, strict=True):
            part.add(new_markdown_cell("\n".join(lines[block.start : block.stop - 2])))
            if text_after.strip():
                shown += [*part.folds(), new_markdown_cell(text_after)]
        return [new_markdown_cell(first), *shown]
    if waits := WAITS_FOR.search(cell.source):
        labels = re.findall(r"\w+", waits[1])
        part.title = f"What this shows once you have solved {in_words(labels)}"
        part.add(cell, tags=["remove-input"])
        return [blank]
    return [blank if "check.progress()" in cell.source else cell]


class Part:
    """What is held back until the next folds: a solution, and the labels that were checked."""

    def __init__(self, hints):
        self.hints, self.labels, self.solution, self.title = hints, [], [], None

    def add(self, cell, tags=()):
        cell = copy.deepcopy(cell)
        lines = [line for line in cell.source.split("\n") if not MARKER.fullmatch(line)]
        cell.source = "\n".join(lines).rstrip()
        cell.metadata["tags"] = list(tags)
        if cell.cell_type == "markdown":
            # A heading would start a new section, and so end the fold.
            cell.source = re.sub(r"^#{2,6} (.+)", r"**\1**\n", dedent(cell.source), flags=re.M)
        self.solution.append(cell)

    def folds(self):
        """The hints and the solution, each closed. The next part then begins."""
        cells = [cell for label in self.labels for cell in hint_folds(label, self.hints[label])]
        if self.solution:
            title = f"Solution to {in_words(self.labels)}" if self.labels else "Solution"
            cells += fold("solution", self.title or title, self.solution)
        self.labels, self.solution, self.title = [], [], None
        return cells


def hint_folds(label, hints):
    """Each hint inside the one before, so that a reader sees them one at a time."""
    cells = []
    for number, hint in reversed(list(enumerate(hints, start=1))):
        title = f"Hint {number} of {len(hints)} for {named(label)}"
        cells = fold("hint", title, [new_markdown_cell(hint), *cells])
    return cells


def fold(kind, title, cells):
    opening = OPENING.format(kind=kind, title=title)
    return [new_markdown_cell(opening), *cells, new_markdown_cell(CLOSING)]


def in_words(labels):
    *others, last = map(named, labels)
    return f"{', '.join(others)} and {last}" if others else last


def named(label):
    """A part as its notebook speaks of it: 2b in an exercise, and more fully in a lab."""
    if label.isdigit():
        return f"question {label}"
    return f"quick check {label}" if label.isalpha() else label

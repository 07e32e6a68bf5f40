"""Copies of the solved notebooks for students: blank ones to work in, and solved ones to read."""

import copy
import os
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab.course import library

from . import notebooks
from .files import write_new
from .hosted import with_install_cell
from .notebooks import WRITTEN_ANSWER
from .placeholders import parse, placeholders

# Generous in what counts as a marker, because one that went unnoticed would give an answer away.
MARKER = re.compile(r"\s*(?:#+|<!--)\s*(BEGIN|END)[ _-]*SOLUTIONS?[\s#:.]*(?:-->)?\s*", re.I)
MENTION = re.compile(r"(BEGIN|END)[ _-]*SOLUTION|(?i:(#|<!--)\s*(begin|end)[ _-]*solution)")
SOLUTION_TAGS = {"solution", "solutions"}
NBGRADER_REGION = re.compile(r"^[ \t#=]*BEGIN (?:HIDDEN TESTS|MARK SCHEME)", re.MULTILINE)


def init(
    folder: Path, solutions: bool = False, install_from: str | None = None
) -> tuple[list[Path], list[Path]]:
    """Write the course into a folder. Returns the files written, and those kept as they were."""
    contents = {}
    for name, source in library.notebooks().items():
        notebook = nbformat.v4.to_notebook(notebooks.read(source))
        try:
            notebook = solved_copy(notebook) if solutions else blank_copy(notebook)
        except ValueError as error:
            raise ValueError(f"{name}: {error} Nothing was written.") from None
        if install_from is not None:
            notebook = with_install_cell(notebook, install_from)
        contents[folder / source.name] = (nbformat.writes(notebook) + "\n").encode("utf-8")
    if not contents:
        raise ValueError(f"The course's notebooks are missing from {library.FOLDER}.")
    if os.path.lexists(folder) and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the course.")
    folder.mkdir(parents=True, exist_ok=True)
    written = [path for path, content in contents.items() if write_new(path, content)]
    return written, [path for path in contents if path not in written]


def solved_copy(solved: NotebookNode) -> NotebookNode:
    """The notebook with its outputs, but no pairing through which saving could reach the source."""
    for number, cell in enumerate(solved.cells, start=1):
        solution_blocks(cell.source, number)
    notebook = copy.deepcopy(solved)
    notebook.metadata = _kernel_only(solved)
    return notebook


def blank_copy(solved: NotebookNode) -> NotebookNode:
    """The notebook without solutions, written answers, outputs or pairing.

    It is built afresh from the cells' text and tags, so nothing else can come along.
    """
    cells = []
    needed: set[str] = set()
    for number, cell in reversed(list(enumerate(solved.cells, start=1))):
        blocks = solution_blocks(cell.source, number)
        tags = list(cell.metadata.get("tags", []))
        if is_solution(cell):
            continue
        is_flagged = cell.metadata.get("nbgrader", {}).get("solution")
        if (is_flagged and not blocks) or NBGRADER_REGION.search(cell.source):
            raise ValueError(
                f"Cell {number} holds an answer that only nbgrader would hide. Put it between "
                'BEGIN SOLUTION and END SOLUTION, or in a cell tagged "solution".'
            )
        blank = NotebookNode(cell_type=cell.cell_type, id=f"cell-{number}")
        blank.metadata = NotebookNode(tags=tags) if tags else NotebookNode()
        if cell.cell_type == "code":
            source = _blank_code(cell.source, blocks, needed, number)
            blank.update(source=source, outputs=[], execution_count=None)
        else:
            blank.source = _replace(cell.source, blocks, [WRITTEN_ANSWER] * len(blocks))
        attachments = cell.get("attachments", {}).items()
        if shown := {name: file for name, file in attachments if f":{name}" in blank.source}:
            blank.attachments = nbformat.from_dict(shown)
        cells.append(blank)
    return nbformat.v4.new_notebook(cells=cells[::-1], metadata=_kernel_only(solved))


def is_solution(cell: NotebookNode) -> bool:
    return bool(SOLUTION_TAGS & {tag.lower() for tag in cell.metadata.get("tags", [])})


def solution_blocks(source: str, cell: int) -> list[range]:
    """The line numbers (from 1) of each solution in a cell, its markers included."""
    blocks, start = [], None
    for number, line in enumerate(source.split("\n"), start=1):
        marker, where = MARKER.fullmatch(line), f"Cell {cell}, line {number}"
        if not marker:
            if MENTION.search(line):
                raise ValueError(f"{where}: a solution marker must be a comment on its own line.")
        elif marker[1].upper() == "BEGIN":
            if start:
                raise ValueError(f"{where}: BEGIN SOLUTION inside another solution.")
            start = number
        elif start:
            blocks.append(range(start, number + 1))
            start = None
        else:
            raise ValueError(f"{where}: END SOLUTION has no BEGIN SOLUTION.")
    if start:
        raise ValueError(f"Cell {cell}, line {start}: BEGIN SOLUTION has no END SOLUTION.")
    return blocks


def _blank_code(source: str, blocks: list[range], needed: set[str], cell: int) -> str:
    try:
        blank = _replace(source, blocks, placeholders(source, blocks, needed))
        parse(blank)
    except SyntaxError as error:
        if not blocks:
            return source  # not Python, as under a cell magic, and there is nothing to hide
        raise ValueError(
            f"Cell {cell} must be valid Python with and without its solution ({error.msg}). "
            "Put the markers around whole statements."
        ) from None
    return blank


def _replace(source: str, blocks: list[range], replacements: list[str]) -> str:
    lines = source.split("\n")
    for block, replacement in reversed(list(zip(blocks, replacements, strict=True))):
        lines[block.start - 1 : block.stop - 1] = [replacement]
    return "\n".join(lines)


def _kernel_only(notebook: NotebookNode) -> NotebookNode:
    kept = {name: value for name, value in notebook.metadata.items() if name == "kernelspec"}
    return nbformat.from_dict(kept)

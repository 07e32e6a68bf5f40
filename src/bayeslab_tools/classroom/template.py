"""Putting one student's data into a notebook."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from bayeslab.course.answers import Json
from bayeslab.course.class_file import TABLE, table_code
from bayeslab.course.keys import Key, dataset
from bayeslab.course.reading import quote
from bayeslab.course.sheet import VARIABLE, sheet_code, sheet_for

from ..copies import blank_copy, is_solution, solution_blocks, solved_copy
from ..hosted import INSTALL_TAG
from ..notebooks import code_cells, is_tagged, read
from ..parameters import assignments, rewrite
from .keyfile import ClassKey, Student
from .traces import DATA_COMMENT, PREPARED_FOR, STAMP_KEY, as_code
from .variants import size_for
from .written import Passage

DATASET_CALL = re.compile(r"""\bdataset\(\s*["'](\w+)["'][^()]*\)""")
CHECK_CALL = re.compile(r"""^\s*check\(\s*["']([^"']+)["']""", re.MULTILINE)
ALL_RIGHT_CALL = re.compile(r"^check\.assert_all_right\(\).*", re.MULTILINE)

OWN_DATA = (
    "This copy has data of its own, simulated to resemble the original data. Where the text "
    "quotes figures or findings from the originals, yours may differ: work from yours."
)
HANDING_IN = (
    "Before you hand it in, choose *Kernel → Restart Kernel and Run All Cells*, then save. What "
    "each `check` shows then is what gets marked."
)
SEALED = (
    "In this copy `check` only records your answer, and says whether it has the right form. It "
    "gives no verdicts or hints. Pass it your numbers unrounded."
)


class Template:
    """A solved notebook with checks, from which each student's copies are made."""

    def __init__(self, path: Path) -> None:
        notebook = nbformat.v4.to_notebook(read(path))
        code = code_cells(notebook)
        self.folder = path.absolute().parent  # in which the lecturer's own keys/ is
        self.blank, self.solved = blank_copy(notebook), solved_copy(notebook)
        self.passages = _passages(notebook)
        for cell in self.solved.cells:
            # That call would fail on the checks that a lecturer has removed.
            cell.source = ALL_RIGHT_CALL.sub("", cell.source)
        self.solved.cells = [cell for cell in self.solved.cells if cell.source.strip()]

        kept = [cell.source for cell in self.blank.cells if cell.cell_type == "code"]
        checked = set(CHECK_CALL.findall("\n".join(kept)))
        if not checked:
            raise ValueError(f"{path.name} has no checks, so there would be nothing to mark.")
        data = [DATASET_CALL.search(cell["source"]) for cell in code if is_tagged(cell, "data")]
        if len(data) != 1 or not data[0]:
            raise ValueError(
                f'{path.name} needs one cell tagged "data" that calls dataset(...), as the '
                "course's own notebooks have."
            )
        self.exercise = data[0][1]
        key = Key(self.exercise, dataset(self.exercise, folder=self.folder), self.folder)
        self.key_path, self.students_have_key = key.path, key.is_installed
        if unknown := checked - set(key):
            raise ValueError(f"{self.exercise} has no part {min(unknown)!r} for {path.name}.")
        self.labels = [label for label in key if label in checked]
        self._parameters = assignments("\n".join(c["source"] for c in code if _sets_parameters(c)))

    @property
    def own_size(self) -> int | None:
        """The notebook's own ``n``, if it simulates its data anyway."""
        return self._parameters["n"].value if "n" in self._parameters else None

    def copy_for(
        self, student: Student, n: int, solved: bool = False, sealed: bool = False
    ) -> Json:
        """The notebook with the student's values in it. It never learns their seed."""
        notebook = self.solved if solved else self.blank
        # The values need NumPy, whether or not the notebook has imported it.
        before = f"import numpy as np\n\n{DATA_COMMENT}\n"
        key = self._key_to_carry(student, sealed)
        after = "" if key is None else f"\n\n{sheet_code(key, student.parts, sealed)}"
        cells = _filled_in(notebook, n, before, as_code(student.data), after)
        whose = f"{quote(student.label)}. Reference: `{student.stamp}`"
        last = "These are the solutions for your data." if solved else HANDING_IN
        _insert_heading(cells, [whose, OWN_DATA, *([SEALED] if sealed else []), last])
        metadata = {**notebook.metadata, STAMP_KEY: student.stamp}
        return {**notebook, "cells": cells, "metadata": metadata}

    def copy_for_class(self, key: ClassKey, salt: str) -> Json:
        """One notebook for everyone, which gives each student their values once they type an id."""
        logins, variants = key.logins, []
        for student in key.students:
            variant = {"stamp": student.stamp, "n": size_for(key, student), "data": student.data}
            if (carried := self._key_to_carry(student, key.sealed)) is not None:
                variant["sheet"] = sheet_for(carried, student.parts, key.sealed)
            variants.append(([student.id, *filter(None, [logins.get(student.id)])], variant))

        before = (
            f'student_id = ""  # type your {key.what_to_type} between the quotation marks\n\n'
            f"n, _own_data, {VARIABLE} = look_up(student_id, {TABLE})\n"
        )
        cells = _filled_in(self.blank, key.n, before, "_own_data", "")
        table = nbformat.v4.new_code_cell(
            "# Everyone's data. Run this cell, and leave it as it is.\n"
            f"from bayeslab.course.class_file import look_up\n\n{table_code(salt, variants)}",
            id="class-data",
            metadata={"jupyter": {"source_hidden": True}},
        )
        cells.insert(next(i for i, cell in enumerate(cells) if is_tagged(cell, "data")), table)
        whose = "the whole class. To get your data, type your id where a cell sets `student_id`."
        _insert_heading(cells, [whose, OWN_DATA, *([SEALED] if key.sealed else []), HANDING_IN])
        return {**self.blank, "cells": cells, "metadata": {**self.blank.metadata, STAMP_KEY: salt}}

    def _key_to_carry(self, student: Student, sealed: bool) -> Key | None:
        """The key for the student's answer sheet, unless `check` can use the installed one."""
        if self.students_have_key and not sealed:
            return None
        return Key(self.exercise, student.data, self.folder)


def _filled_in(notebook: Any, n: int, before: str, data: str, after: str) -> list[Json]:
    """The cells, with ``data`` in place of the call of ``dataset``, and more code round that."""
    cells = []
    for cell in notebook.cells:
        if is_tagged(cell, "data"):
            source = DATASET_CALL.sub(lambda _: data, cell.source, count=1)
            cell = {**cell, "source": before + source + after}
        elif _sets_parameters(cell):
            cell = {**cell, "source": _fix_parameters(cell.source, n)}
        cells.append(cell)
    return cells


def _passages(solved: Any) -> list[Passage]:
    """The Markdown that students get, cut at each model answer. Nothing, if there are none."""
    passages: list[Passage] = []
    text: list[str] = []
    for number, cell in enumerate(solved.cells, start=1):
        if cell.cell_type != "code" and not is_solution(cell):
            lines, start = cell.source.split("\n"), 0
            for block in solution_blocks(cell.source, number):
                text += lines[start : block.start - 1]
                passages.append(["\n".join(text), "\n".join(lines[block.start : block.stop - 2])])
                text, start = [], block.stop - 1
            text += [*lines[start:], ""]
    return [*passages, ["\n".join(text), None]] if passages else []


def _sets_parameters(cell: Mapping[str, Any]) -> bool:
    """Papermill leaves the values that it was given in a second cell, below the defaults."""
    return is_tagged(cell, "parameters") or is_tagged(cell, "injected-parameters")


def _fix_parameters(source: str, n: int) -> str:
    """Set ``n``, and replace the comments that say that these two choose the data."""
    source = rewrite(source, "n", "the size of your data: leave this as it is", value=n)
    return rewrite(source, "seed", "of random draws, not your data")


def _insert_heading(cells: list[Json], paragraphs: Sequence[str]) -> None:
    """It goes below the title, which is the first cell unless that installs bayeslab."""
    source = f"> {PREPARED_FOR} " + "\n>\n> ".join(paragraphs)
    heading = {"cell_type": "markdown", "id": "prepared-for", "metadata": {}, "source": source}
    cells.insert(2 if is_tagged(cells[0], INSTALL_TAG) else 1, heading)

"""A class's folder, and the key file in it.

::

    for-students/        the handouts, and nothing else
    private/key.json     the secret, and each student's data and parts
    private/points.csv   what each part is worth
    private/written.csv  the lecturer's marks for written answers
    private/solutions/   the solved copies
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

from bayeslab.course.answers import FORMAT, Json

from ..files import write_all
from .gradebooks import LOGIN_NAME, Gradebook
from .roster import file_stem
from .written import Outline, Passage

HANDOUTS = Path("for-students")
PRIVATE = Path("private")
KEY_FILE = PRIVATE / "key.json"
POINTS = PRIVATE / "points.csv"
WRITTEN = PRIVATE / "written.csv"
SOLUTIONS = PRIVATE / "solutions"


@dataclass(eq=False)
class Student:
    """One student's variant. The stamp is written in their handout, and identifies it."""

    id: str
    name: str
    stamp: str
    data: object  # lists and plain numbers
    parts: dict[str, Json]  # each part's specification for the judge, by label

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


@dataclass
class ClassKey:
    """All that marking needs, and all that it trusts."""

    exercise: str
    n: int
    secret: str
    labels: list[str]
    students: list[Student] = field(default_factory=list)
    sizes_vary: bool = False  # from n to 2n, so that more students have answers of their own
    sealed: bool = False  # whether the handouts' checks withhold their verdicts
    one_file: bool = False  # whether the class shares one handout, and each student types their id
    id_column: str | None = None  # of the roster, if the lecturer chose one
    install_from: str | None = None  # the wheel's address, if the handouts install it
    gradebook: Gradebook | None = None  # if the roster was a platform's
    passages: list[Passage] = field(default_factory=list)  # if any answers are written

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.passages)

    @property
    def logins(self) -> dict[str, str]:
        """What students can type in place of a platform's own numbers, which they do not know."""
        return self.gradebook.logins() if self.gradebook and not self.id_column else {}

    @property
    def what_to_type(self) -> str:
        """The kind of id that a shared handout asks for."""
        if self.gradebook and self.logins:
            return LOGIN_NAME[self.gradebook.platform]
        return " ".join((self.id_column or "id").split())

    @property
    def sizes(self) -> str:
        return f"{self.n:,} to {2 * self.n:,}" if self.sizes_vary else f"{self.n:,}"

    def stem(self, student: Student) -> str:
        return file_stem(self.exercise, student.id)

    def save(self, folder: Path, handouts: Iterable[tuple[Path, bytes]] = ()) -> None:
        """Write the key file and these handouts, or else nothing."""
        # A line for the class, then a line for each student: indenting would triple the size.
        settings = {name: getattr(self, name) for name in ("exercise", "n", "secret", "labels")}
        options = ("sizes_vary", "sealed", "one_file", "id_column", "install_from")
        for name in (*options, "gradebook", "passages"):
            if getattr(self, name):
                settings[name] = getattr(self, name)
        opening = json.dumps({"format": FORMAT, **settings, "students": []}, default=vars)
        opening = opening.removesuffix("]}")
        lines = ",\n".join(json.dumps(vars(student), allow_nan=False) for student in self.students)
        key_file = (folder / KEY_FILE, f"{opening}\n{lines}\n]}}\n".encode())
        # The key goes first, so that not even a power cut leaves a handout without it.
        write_all(chain([key_file], handouts), private=[folder / PRIVATE])

    @classmethod
    def load(cls, folder: Path) -> "ClassKey":
        path = folder / KEY_FILE
        if not path.is_file():
            raise ValueError(
                f"There is no key file {path}. Name the folder that `bayeslab handout` wrote."
            )
        try:
            stored = json.loads(path.read_bytes())
            version = stored.pop("format")
            if version == FORMAT:
                stored["students"] = [Student(**student) for student in stored["students"]]
                if "gradebook" in stored:
                    stored["gradebook"] = Gradebook(**stored["gradebook"])
                key = cls(**stored)
                if key._is_whole():
                    return key
                raise ValueError
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ValueError(f"{path} is damaged. Restore it from a backup.") from None
        raise ValueError(
            f"{path} has format {version!r}, and this bayeslab reads format {FORMAT}. "
            "Use the version of bayeslab that wrote it."
        )

    def _is_whole(self) -> bool:
        # The judge would take a gap in a specification for the student's fault.
        return re.fullmatch(r"\w+", self.exercise) is not None and all(
            {"form", "value", "hints", "mistakes"} <= student.parts[label].keys()
            for student in self.students
            for label in self.labels
        )

"""``bayeslab handout``: a copy of an exercise for each student, and a key for the lecturer."""

import itertools
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from bayeslab.course import library
from bayeslab.course.keys import dataset, settings, size_of
from bayeslab.course.parameters import whole_number
from bayeslab.data.tables import plain

from ..files import write_whole
from ..hosted import wheel_address, with_install_cell
from ..notebooks import Json, as_bytes
from .keyfile import HANDOUTS, KEY_FILE, POINTS, SOLUTIONS, ClassKey, Student
from .points import points_sheet
from .roster import check_class_size, file_stem, read_roster
from .solutions import solve
from .submissions import MOST_BYTES
from .template import Template
from .variants import MOST_N, Lottery, size_for

SHORTEST_SECRET = 16  # a student could try every short one against their own data
SOLVED_AT_A_TIME = 50  # the most that an interruption can waste
LARGEST_SHARED = MOST_BYTES // 5  # every student hands it back, with their outputs added


@dataclass
class Issued:
    """What one call of ``handout`` did."""

    key: ClassKey
    key_file: Path
    folder: Path  # of the handouts, or of the solutions
    written: int = 0
    kept: int = 0
    departed: list[str] = field(default_factory=list)  # in the key, but not on this roster
    failures: dict[str, str] = field(default_factory=dict)  # solutions not written, by id
    notes: list[str] = field(default_factory=list)

    def summary(self) -> str:
        key = self.key
        kind = "solution" if self.folder.name == SOLUTIONS.name else "handout"
        answers = {str([spec["value"] for spec in each.parts.values()]) for each in key.students}
        lines = [f"Wrote {self.written:,} {kind}{'s' * (self.written != 1)} to {self.folder}."]
        if self.kept:
            lines.append(f"Left the {self.kept:,} already there untouched.")
        lines.append(
            f"Students: {len(key.students):,}. Different sets of answers: {len(answers):,}. "
            f"Size of each data set: {key.sizes}."
        )
        if self.departed:
            lines.append(f"Not on this roster, but still in the key: {', '.join(self.departed)}.")
        lines += [f"No solution for {student}: {why}" for student, why in self.failures.items()]
        lines += self.notes
        lines.append(f"Keep {self.key_file} to yourself, and back it up: marking needs it.")
        return "\n".join(lines)


def handout(
    roster: Path,
    notebook: str,
    folder: Path,
    solutions: bool = False,
    n: int | None = None,
    secret: str | None = None,
    encoding: str | None = None,
    id_column: str | None = None,
    sealed: bool = False,
    one_file: bool = False,
    install_from: str | None = None,
) -> Issued:
    """Write the handouts, or the solutions, that the folder lacks. No notebook is overwritten.

    Handouts are written all or not at all, and only if the solved notebook agrees with the key.
    """
    address = None if install_from is None else wheel_address(install_from)
    template = Template(library.find(notebook))
    key = ClassKey.load(folder) if (folder / KEY_FILE).exists() else None
    id_column = id_column or (key.id_column if key else None)
    names, gradebook = read_roster(roster, encoding, id_column)
    if key:
        _require_same_class(key, folder, template, n, secret, sealed, one_file)
    elif solutions and secret is None:
        raise ValueError(
            f"There is no key file {folder / KEY_FILE}, so these solutions would be for data that "
            "nobody has. Name the folder of the class's handouts, or write those first."
        )
    else:
        key = _new_class(folder, template, n, secret, names)
        key.sealed, key.one_file, key.passages = sealed, one_file, template.passages
    key.id_column = id_column
    key.install_from = address or key.install_from
    students = _enrol(key, names, template.folder)
    if gradebook:
        if key.gradebook and key.gradebook.platform == gradebook.platform:
            gradebook.rows = key.gradebook.rows | gradebook.rows
        key.gradebook = gradebook

    issued = Issued(key, folder / KEY_FILE, folder / (SOLUTIONS if solutions else HANDOUTS))
    present = {student.id for student in students}
    issued.departed = [student.id for student in key.students if student.id not in present]
    if solutions:
        paths, waiting = _unwritten(key, students, issued)
        key.save(folder)
        issued.folder.mkdir(exist_ok=True)
        issued.failures = _write_solutions(template, key, waiting, paths)
        issued.written -= len(issued.failures)
    else:
        _write_handouts(template, key, students, folder, issued)
    return issued


def _as_file(key: ClassKey, notebook: Json) -> bytes:
    return as_bytes(with_install_cell(notebook, key.install_from) if key.install_from else notebook)


def _unwritten(
    key: ClassKey, students: Sequence[Student], issued: Issued
) -> tuple[dict[str, Path], list[Student]]:
    """The path of each student's notebook, and the students who have none yet."""
    paths = {student.id: issued.folder / f"{key.stem(student)}.ipynb" for student in students}
    waiting = [student for student in students if not os.path.lexists(paths[student.id])]
    issued.kept, issued.written = len(students) - len(waiting), len(waiting)
    return paths, waiting


def _write_handouts(
    template: Template, key: ClassKey, students: Sequence[Student], folder: Path, issued: Issued
) -> None:
    if not any(issued.folder.glob("*.ipynb")):  # or else the text is what those handouts have
        key.passages = template.passages
    files: Iterable[tuple[Path, bytes]]
    waiting: list[Student] = []
    if key.one_file:
        files = _shared_handout(template, key, issued)
    else:
        paths, waiting = _unwritten(key, students, issued)
        files = (
            (
                paths[each.id],
                _as_file(key, template.copy_for(each, size_for(key, each), sealed=key.sealed)),
            )
            for each in waiting
        )
    _require_agreement(template, key, (waiting or students)[0])
    if not os.path.lexists(folder / POINTS):
        headings = {question.label: question.heading for question in key.outline.questions}
        files = itertools.chain(files, [(folder / POINTS, points_sheet(key.labels, headings))])
    key.save(folder, files)
    issued.notes.append(f"Each part is worth one point, unless you change {folder / POINTS}.")
    if key.sealed and template.students_have_key:
        issued.notes.append(
            "Every student has this exercise's key, since it comes with bayeslab. For credit, seal "
            "an exercise of your own."
        )


def _shared_handout(template: Template, key: ClassKey, issued: Issued) -> list[tuple[Path, bytes]]:
    """The class's one notebook, unless it is there. One with new students gets a new name."""
    salt = Lottery.of(key, template.folder).salt()
    content = _as_file(key, template.copy_for_class(key, salt))
    if len(content) > LARGEST_SHARED:
        raise ValueError(
            f"One file for this class would take {len(content) / 1e6:.1f} MB, and the limit is "
            f"{LARGEST_SHARED / 1e6:.0f} MB. Choose a smaller --n, or split the roster."
        )
    path, editions = issued.folder / f"{key.exercise}.ipynb", itertools.count(2)
    while os.path.lexists(path) and path.read_bytes() != content:
        path = path.with_stem(f"{key.exercise}-{next(editions)}")
    issued.kept = int(path.exists())
    issued.written = 1 - issued.kept
    issued.notes.append(f"Post {path} for the class. Each student types their {key.what_to_type}.")
    return [(path, content)] if issued.written else []


def _require_same_class(
    key: ClassKey,
    folder: Path,
    template: Template,
    n: int | None,
    secret: str | None,
    sealed: bool,
    one_file: bool,
) -> None:
    for differs, what in [
        (template.exercise != key.exercise, f"for {key.exercise}"),
        (template.labels != key.labels, f"with the parts {', '.join(key.labels)}"),
        (n is not None and (n != key.n or key.sizes_vary), f"with n = {key.sizes}"),
        (secret not in (None, key.secret), "with another secret"),
        (sealed and not key.sealed, "that is not sealed"),
        (one_file and not key.one_file, "with a file for each student"),
    ]:
        if differs:
            raise ValueError(f"{folder} already holds a class {what}. Name another folder.")


def _new_class(
    folder: Path, template: Template, n: int | None, secret: str | None, names: Mapping[str, str]
) -> ClassKey:
    if os.path.lexists(folder) and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the class.")
    for above in [folder.resolve(), *folder.resolve().parents]:
        if above.name == HANDOUTS.name and (above.parent / KEY_FILE).exists():
            raise ValueError(f"{above} is sent to students, so it must not hold a key.")
    if secret is not None and len(secret) < SHORTEST_SECRET:
        raise ValueError(
            f"A secret needs {SHORTEST_SECRET} characters or more, to resist guessing."
        )
    sizes_vary = (
        n is None
        and template.own_size is None
        and settings(template.exercise, template.folder)["SIZES_VARY"]
    )
    if n is None:
        n = template.own_size or size_of(dataset(template.exercise, folder=template.folder))
    n = whole_number("n", n, least=1, most=MOST_N)
    secret = secret or secrets.token_hex(16)
    key = ClassKey(template.exercise, n, secret, template.labels, sizes_vary=sizes_vary)

    # Notebooks left from a lost key would be kept, and then marked against the wrong data.
    lottery = Lottery.of(key, template.folder)
    stamps = {file_stem(key.exercise, student): lottery.stamp(student) for student in names}
    for path in [*(folder / HANDOUTS).glob("*.ipynb"), *(folder / SOLUTIONS).glob("*.ipynb")]:
        if stamps.get(path.stem, lottery.salt()).encode() not in path.read_bytes():
            raise ValueError(
                f"{path} is there, but its key {folder / KEY_FILE} is not. Put the key back, "
                "give that class's roster, --secret and --n, or name another folder."
            )
    return key


def _enrol(key: ClassKey, names: Mapping[str, str], notebook_folder: Path) -> list[Student]:
    """Add the newcomers to the key, and return everyone who is on this roster."""
    known = {plain(student.id): student for student in key.students}
    newcomers = {student: name for student, name in names.items() if plain(student) not in known}
    check_class_size(len(known) + len(newcomers))
    gone = {each.lstrip("0"): each for each in known.keys() - set(map(plain, names))}
    for student in newcomers:
        if earlier := gone.get(plain(student).lstrip("0")):
            raise ValueError(
                f"The roster has {student} where the class has {earlier}. A spreadsheet may have "
                "dropped the leading zeros: format the id column as text, and restore them."
            )
    with closing(Lottery.of(key, notebook_folder).draw_all(newcomers)) as variants:
        bar = tqdm(variants, total=len(newcomers), unit="student", delay=2, disable=None)
        drawn = {variant.id: variant for variant in bar}
    known |= {plain(student): drawn[student] for student in newcomers}
    key.students = list(known.values())
    for student, name in names.items():
        known[plain(student)].name = name or known[plain(student)].name
    return [known[plain(student)] for student in names]


def _require_agreement(template: Template, key: ClassKey, student: Student) -> None:
    """Refuse a notebook whose own solutions would lose marks, as a student's right work would."""
    (solution,) = solve(template, key, [student])
    if solution.fault:
        raise ValueError(
            f"The solved notebook was run on the data of {student.id}, and {solution.fault}\n"
            f"Its key is {template.key_path}, which students' copies use only through `check`. "
            "Make the notebook and the key agree, or remove the checks that are affected. "
            "Nothing was written."
        )


def _write_solutions(
    template: Template, key: ClassKey, students: list[Student], paths: Mapping[str, Path]
) -> dict[str, str]:
    """Keep each solved copy that agrees with the key file. Returns the others' faults, by id."""
    failures = {}
    for start in range(0, len(students), SOLVED_AT_A_TIME):
        group = students[start : start + SOLVED_AT_A_TIME]
        for student, solution in zip(group, solve(template, key, group), strict=True):
            if solution.fault:
                failures[student.id] = solution.fault
            else:
                write_whole(paths[student.id], _as_file(key, solution.notebook))
    return failures

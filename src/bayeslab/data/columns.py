"""Turning one column of a table into numbers, without guessing."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .tables import UNDECODED, Table, open_table

MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}
ANSWERS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
SPACERS = " \xa0\u202f\u2009'’"  # these only ever group thousands
OTHER_MARK = {".": ",", ",": "."}
# A number, by its decimal mark. Commas may group in twos as well, as they do in India.
NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?=\{mark}?\d)(?:\d*|[1-9]\d{{0,2}}(?:{groups}))(?:\{mark}\d*)?(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, groups in {
        ".": rf"(?:[,{SPACERS}]\d{{3}})+|(?:,\d\d)+,\d{{3}}",
        ",": rf"(?:[.{SPACERS}]\d{{3}})+",
    }.items()
}
TWO_READINGS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
# A Windows file's non-breaking space, as in "Total :", does not decode.
TOTAL = re.compile(rf"\s*(?:grand |sub-?)?totals?[\s:{UNDECODED}]*", re.IGNORECASE)
# These may also be a name or a category, so they count only where the arithmetic agrees.
SUM = re.compile(r".*(?:total|totaal|gesamt|\b(?:sum|summe|suma|somme|somma)\b).*", re.IGNORECASE)
SUMMARY = re.compile(r"\s*(?:sum|mean|average|avg|median)\b.*", re.IGNORECASE)
FOOTER_ROWS = 8  # room for a sum, a mean and the like; higher up, "average" is a category


@dataclass(frozen=True)
class Column:
    """The numbers in a column, and what a reader should know of how they were found."""

    name: str
    values: pd.Series  # indexed by the file's row numbers
    notes: list[str]  # each a fact, with any advice on a second line


def read_column(
    path: str | Path,
    column: str,
    *,
    drop_empty: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> np.ndarray:
    """The numbers in one column of a CSV, TSV or xlsx file. Yes/no and true/false become 1/0.

    Text among the numbers, an empty cell in a filled row, an unknown column and an ambiguous
    file each raise `ValueError`. `drop_empty` leaves out the empty cells and prints their count.
    `decimal` ("." or ",") says what 1,234 means, and `sheet` picks a sheet of a workbook.
    Text is read as UTF-8, unless a byte-order mark or `encoding` (such as "cp1252") says otherwise.

    >>> import bayeslab as bl
    >>> bl.read_column(bl.data.FOLDER / "bioassay.csv", "Deaths")
    array([0., 1., 3., 5.])
    """
    found = open_column(
        path, column, drop_empty=drop_empty, decimal=decimal, sheet=sheet, encoding=encoding
    )
    for note in found.notes:
        print(note)
    return found.values.to_numpy(copy=True)


def open_column(
    path: str | Path,
    column: str | float,
    *,
    drop_empty: bool = False,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Column:
    """As `read_column`, but keeping the row numbers, and the notes unprinted."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; got {decimal!r}.")
    if drop_empty not in (True, False):
        raise ValueError(f"drop_empty must be True or False; got {drop_empty!r}.")
    table = open_table(path, column, others=(), sheet=sheet, encoding=encoding)
    name = table.headers[table.position]
    notes: list[str] = []
    try:
        values = _numbers(table, drop_empty, decimal, notes)
        _refuse_totals(table, values)
    except ValueError as error:
        raise ValueError(f"{Path(path).name}, column {name!r}: {error}") from None
    rows = table.cells.index
    gaps = rows[-1] - table.header_row - len(rows)
    if gaps and sum(map(bool, table.headers)) == 1:
        # With no other column to tell by, an empty row may be a value that went missing.
        notes.append(f"Skipped {gaps:,} empty row{'s' if gaps > 1 else ''} among the values.")
    return Column(name, values, notes)


def _numbers(table: Table, drop_empty: bool, decimal: str | None, notes: list[str]) -> pd.Series:
    cells = table.cells[table.position]
    is_number = np.array([type(cell) in (int, float) for cell in cells], dtype=bool)
    texts = cells[~is_number].map(lambda cell: str(cell).strip()).astype(object)
    is_empty = np.array([text.lower() in MISSING for text in texts], dtype=bool)
    if is_empty.any():
        if not drop_empty:
            row = texts.index[is_empty][0]
            what = f"holds {texts[row]!r}, a missing value" if texts[row] else "is empty"
            raise ValueError(
                f"row {row} {what} ({is_empty.sum():,} such in all). "
                "Fill it in, or set drop_empty to True to leave such rows out."
            )
        notes.append(f"Dropped {is_empty.sum():,} of {len(cells):,} rows for an empty cell.")
        texts = texts[~is_empty]
    if texts.empty and not is_number.any():
        raise ValueError("there are no values under the header.")

    if not is_number.any() and texts.iloc[0].lower() in ANSWERS:
        parsed = [ANSWERS.get(text.lower(), np.nan) for text in texts]
        _refuse(texts, np.isnan(parsed), "is neither yes nor no")
    else:
        mark = _decimal_mark(texts, table, decimal, notes)
        to_python = str.maketrans(mark + "−", ".-", OTHER_MARK[mark] + SPACERS)
        parsed = [float(text.translate(to_python)) for text in texts]
        _refuse(texts, np.isinf(parsed), "is too large")
    values = pd.concat([cells[is_number].astype(float), pd.Series(parsed, texts.index, float)])
    return values.sort_index()


def _refuse_totals(table: Table, values: pd.Series) -> None:
    """A row of totals would pass for one huge observation."""
    labels = table.labels.loc[values.index].map(str)
    x = values.to_numpy()
    sums = np.r_[0, x.cumsum()[:-1]]
    is_sum = np.isclose(x, sums, rtol=1e-3, atol=0) & (x != 0)
    is_total = _matches(TOTAL, labels)
    is_total[is_sum] |= _matches(SUM, labels[is_sum])

    # A footer starts where such labels first appear, or at a last row that alone has no label.
    is_footer = _matches(SUMMARY, labels)
    if not labels.iloc[-1].strip():
        is_footer[-1] |= (labels.str.strip() == "").sum() == 1
    start = is_footer.argmax()
    if start >= max(2, len(x) - FOOTER_ROWS) and labels[is_footer].is_unique:
        figures = [sums[start], x[:start].mean(), np.median(x[:start])]
        is_total[start] |= np.isclose(x[start], figures, rtol=0.01, atol=0).any()
    # With no label to go by, it takes many rows above to rule out a coincidence.
    is_total[-1] |= (
        (x[:-1] > 0).sum() >= 8
        and x[-1] > x[:-1].max()
        and np.isclose(x[-1], sums[-1], rtol=1e-9, atol=0)
    )
    if is_total.any():
        raise ValueError(
            f"row {values.index[is_total][0]} seems to sum up other rows. "
            "Delete it, so that every row is one observation, or else change its label."
        )


def _refuse(texts: pd.Series, faulty: np.ndarray, problem: str) -> None:
    if faulty.any():
        first = faulty.argmax()
        raise ValueError(
            f"row {texts.index[first]} holds {texts.iloc[first][:60]!r}, which {problem}."
        )


def _matches(pattern: re.Pattern, texts: pd.Series) -> np.ndarray:
    return np.fromiter(map(bool, map(pattern.fullmatch, texts.to_numpy())), dtype=bool)


def _decimal_mark(texts: pd.Series, table: Table, given: str | None, notes: list[str]) -> str:
    """The one decimal mark under which every text is a number."""
    fits = {mark: _matches(NUMBER[mark], texts) for mark in ".,"}
    _refuse(texts, ~fits["."] & ~fits[","], "is not a number")
    mark = given or max(fits, key=lambda mark: int(fits[mark].sum()))
    _refuse(texts, ~fits[mark], f"does not fit the column's decimal mark, {mark!r}")
    if given:
        return given

    doubtful = _matches(TWO_READINGS, texts)
    if not doubtful.any():
        return mark
    other = OTHER_MARK[mark]
    settled: str | None = mark
    if fits[other].all():
        settled = _mark_of_file(table)
        example = texts[doubtful].iloc[0]
        # Three decimals throughout is how instruments write; 950 beside 1.200 is how shops do.
        if settled == "" and "." in example and all("." in text or text == "0" for text in texts):
            notes.append(
                f"The point in {example} was read as a decimal point.\n"
                "If it marks thousands, set decimal to ','."
            )
            settled = "."
    elif not any(other in text for text in texts[~doubtful]):
        # Nothing else here groups its thousands, so 1,234 among 1.5 and 2.5 may be a slip.
        doubtful &= np.array([other in text for text in texts])
        settled = None if doubtful.any() else mark
    if not settled:
        problem = "is ambiguous: its mark may be for decimals or for thousands. "
        _refuse(texts, doubtful, problem + "Set decimal to '.' or ',' to name the decimal mark")
    return settled or mark


def _mark_of_file(table: Table) -> str | None:
    """The decimal mark that the rest of the file shows: "" if it is silent, None if in doubt."""
    cells = [cell for row in table.sample for cell in row]
    shown = {
        mark
        for mark in ".,"
        for cell in cells
        if NUMBER[mark].fullmatch(cell) and not NUMBER[OTHER_MARK[mark]].fullmatch(cell)
    }
    if table.separator == ";":  # which spreadsheets choose where the comma is the decimal mark
        return "," if shown == {","} else None
    if "," in shown:
        return "," if shown == {","} and table.separator != "," else None
    has_commas = any("," in cell and TWO_READINGS.fullmatch(cell) for cell in cells)
    return "." if shown or (table.separator == "," and not has_commas) else ""

"""The real data sets that the course uses. Their credits are in datasets/README.md.

The modules of this package read your own data: `columns` is behind `bl.read_column`.
"""

from pathlib import Path

import pandas as pd

from ..errors import did_you_mean

FOLDER = Path(__file__).parent / "datasets"


def names() -> list[str]:
    """The names that `load` knows."""
    return sorted(path.stem for path in FOLDER.glob("*.csv"))


def load(name: str) -> pd.DataFrame:
    """A fresh copy of the data set called `name`.

    >>> import bayeslab as bl
    >>> int(bl.data.load("horse_kicks")["deaths"].sum())
    196
    """
    known = names()
    if name not in known:
        hint = did_you_mean(name, known)
        raise ValueError(f"There is no data set {name!r}.{hint} Choose from: {', '.join(known)}.")
    return pd.read_csv(FOLDER / f"{name}.csv", encoding="utf-8")

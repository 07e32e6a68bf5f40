"""The analyst's report on one column of data, for `your_own_data` and `bayeslab report`."""

from . import figures, sections
from .analysis import Analysis, Question, column_for

__all__ = ["Analysis", "Question", "column_for", "figures", "sections"]

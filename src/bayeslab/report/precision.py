"""Writing numbers, so that all those in the column's units end at the same decimal place."""

from decimal import Decimal

import numpy as np

from .analysis import Analysis
from .models import YES_NO

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_TYPED = 10  # a cell with more figures than this was computed, and may be rounded


class Precision:
    """Enough places for two figures of a typical value, and of each margin of error."""

    def __init__(self, analysis: Analysis) -> None:
        sizes = np.abs(analysis.values)
        typical = np.median(sizes) or sizes.max() or 1
        scales = [typical]
        if analysis.answer:
            scales.append(np.ptp(analysis.estimate(analysis.average)) / 2)
            scales.append(np.ptp(analysis.forecast.interval(0.5)) / 2 or typical)
        self.power = 0 if 1e-4 <= typical < 1e10 else Decimal(typical).adjusted()
        self.suffix = f"×10{str(self.power).translate(RAISED)}" if self.power else ""
        if analysis.kind == YES_NO:
            self.power, self.suffix = -2, "%"
        self.places = 1 - Decimal(min(scales)).adjusted() + self.power
        self.is_whole = not self.power and not (analysis.values % 1).any()

    def rounded(self, value: float, places: int | None = None) -> str:
        """An estimate."""
        places = self.places if places is None else places
        scaled = float(value) / 10.0**self.power
        if abs(scaled) >= 1e15 or (places > 15 and abs(scaled) < 1e-9):  # too long to write out
            mantissa, power = f"{value:.2e}".split("e")
            return f"{mantissa}×10{str(int(power)).translate(RAISED)}"
        return f"{round(scaled, places):z,.{max(places, 0)}f}{self.suffix}"

    def quoted(self, value: float) -> str:
        """A value that somebody typed, which loses none of its figures."""
        typed = Decimal(f"{value:.15g}").scaleb(-self.power).normalize()
        figures = len(typed.as_tuple().digits)
        own = (figures if figures <= MOST_TYPED else 1) - 1 - typed.adjusted()
        return self.rounded(value, max(own, 0, 0 if self.is_whole else self.places))


def percent(chance: float) -> str:
    """A probability, never rounded to certainty.

    >>> percent(0.256), percent(0.9962), percent(1e-9)
    ('26%', '99.6%', 'under 0.1%')
    """
    if not 0.001 <= chance <= 0.999:
        return "under 0.1%" if chance < 0.5 else "over 99.9%"
    return f"{chance:.0%}" if 0.01 <= chance <= 0.99 else f"{chance:.1%}"


def roughly(value: float) -> str:
    """A number that has no unit, to two figures.

    >>> roughly(2384.2), roughly(0.0666)
    ('2,400', '0.067')
    """
    return f"{float(f'{value:.2g}'):,.15g}"

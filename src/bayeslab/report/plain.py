"""An average that needs no model, for when the data contradict even the best one."""

from typing import Any

import numpy as np
import scipy

import bayeslab as bl


def average(values: np.ndarray, level: float) -> Any:
    """The plain mean with its t interval, taken on the log scale if no value is negative.

    That keeps the interval above 0, and leans it the way that such data are usually skewed.
    """
    mean, error, df = values.mean(), scipy.stats.sem(values), values.size - 1
    if values.min() < 0:
        return bl.StudentT(df=df, mu=mean, sigma=error)
    upper = (1 + level) / 2
    widening = scipy.stats.t.ppf(upper, df) / scipy.stats.norm.ppf(upper)
    return bl.LogNormal(mu=np.log(mean), sigma=widening * error / mean)

"""Every question, put to each textbook model under each solver that takes it, by CPU time.

Each is put to a new copy of the posterior, so that nothing comes from a cache.
"""

import pickle
import time
import tracemalloc
from functools import partial

import numpy as np
from arviz_stats.base import array_stats
from bench_calls import QUESTIONS
from support.problems import normal
from textbook import MODELS
from timing import show, table

import bayeslab as bl
from bayeslab.conjugate import Conjugate
from bayeslab.distribution import Vector
from bayeslab.model import rebatch

SLOWEST, ROWS = 15, (500, 5000, 20_000)


def first(distribution):
    return distribution[0] if isinstance(distribution, Vector) else distribution


def questions(post, derived):
    """Each question's name, and a function that puts it to a posterior."""
    yield "summary", lambda post: post.summary()
    yield "mode", lambda post: post.mode
    yield "sample", lambda post: post.sample(1000, seed=0)
    yield "loo", bl.loo
    yield "derive, every interval", lambda post: post.derive(derived).interval()
    yield "predict, every interval", lambda post: post.predict(post.model.likelihood).interval()
    yield "predictive, every mean", lambda post: post.predictive.mean()
    kinds = {
        "marginal": lambda post: first(post[post.names[-1]]),
        "derived": lambda post: first(post.derive(derived)),
        "predictive": lambda post: first(post.predictive),
    }
    for kind, make in kinds.items():
        x = make(post).median()
        at_its_median = {
            "density": lambda d, x=x: d.density(x),
            "probability": lambda d, x=x: d.probability(above=x),
            "expect": lambda d, x=x: d.expect(lambda y: np.abs(y - x) ** 0.5),
        }
        for name, ask in (QUESTIONS | at_its_median).items():
            yield f"{kind} {name}", lambda post, ask=ask, make=make: ask(make(post))


def timed(job):
    """The answer or the refusal, and its CPU time."""
    start = time.process_time()
    try:
        answer = job()
    except (ValueError, bl.ConvergenceError) as error:
        answer = error
    return answer, time.process_time() - start


def solvers(model):
    return [bl.exact] * isinstance(model, Conjugate) + [bl.grid, bl.mcmc]


def results():
    for name, (model, data, derived) in MODELS.items():
        for solve in solvers(model):
            post, _ = timed(partial(solve, model, data))
            if isinstance(post, Exception):
                if "the limit is 3" not in str(post):
                    yield name, solve.__name__, "the solve", post, 0.0
                continue
            saved = pickle.dumps(post)
            for question, ask in questions(post, derived):
                yield name, solve.__name__, question, *timed(partial(ask, pickle.loads(saved)))


def many_rows():
    """The intervals of a line, and of a new observation about it, with the most memory in use."""
    cars = MODELS["cars"]
    posteriors = [bl.exact(*MODELS["speed of light"][:2]), bl.grid(*cars[:2]), bl.mcmc(*cars[:2])]
    for solve, post in zip(("exact", "grid", "mcmc"), posteriors, strict=True):
        for question in ("derive", "predict"):
            times = [timed(partial(intervals, post, question, n))[1] for n in ROWS]
            tracemalloc.start()
            intervals(post, question, 5000)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield f"`{question}`, `{solve}`", *map(show, times), f"{peak / 1e6:.0f} MB"


def intervals(post, question, rows):
    x = np.linspace(-10, 10, rows)
    if "tau" in post.names:
        mean, new = lambda mu, tau: mu + x / tau**0.5, lambda mu, tau: normal(mu + x, tau**-0.5)
    else:
        mean, new = lambda a, b: a + b * x, lambda a, b, s: normal(a + b * x, s)
    return (post.derive(mean) if question == "derive" else post.predict(new)).interval()


def arviz_loo(post):
    """ArviZ's score from 4,000 draws, as from four chains of its usual length."""
    draws = rebatch(post.sample(4000, seed=0))
    each = post.model.data_model.at(draws).log_density(post.data)
    return array_stats.loo(each.T[:, None])[0].sum()


def against_arviz():
    for name in ("heights", "horse kicks", "cars", "Challenger", "milk", "rat tumours", "dyes"):
        post = bl.mcmc(*MODELS[name][:2])
        (ours, time), (theirs, its_time) = (timed(partial(f, post)) for f in (bl.loo, arviz_loo))
        scores = f"{theirs:.1f}", f"{ours.elpd:.1f}", ours.refitted.size
        yield name, show(its_time), show(time), *scores


def main():
    table(["Intervals", *(f"{n:,} rows" for n in ROWS), "Memory at 5,000"], many_rows())
    table(["loo", "ArviZ", "Ours", "Its score", "Ours", "Rows refitted"], against_arviz())
    rows = sorted(results(), key=lambda row: -row[-1])
    times = np.array([row[-1] for row in rows])
    shares = f"{np.mean(times < 0.1):.1%}", (times > 1).sum(), show(np.median(times))
    table(["Questions", "Under 100 ms", "Over 1 s", "Median"], [[times.size, *shares]])
    slowest = [[*row[:3], show(row[-1])] for row in rows[:SLOWEST]]
    table(["Slowest", "Solver", "Question", "CPU time"], slowest)
    refused = {}
    for name, solver, question, answer, _ in sorted(rows, key=lambda row: row[:3]):
        if isinstance(answer, Exception):
            refused.setdefault((name, solver, str(answer)[:50]), []).append(question)
    rows = [[*key, ", ".join(asked)] for key, asked in refused.items()]
    table(["Refused", "Solver", "Message", "Questions"], rows)

"""The solvers. Each takes a model and data, and returns a posterior.

The steps of each method are here. The machinery behind them is in `_engine`.
"""

from __future__ import annotations  # so that naming a result's type does not load the engine

from collections.abc import Mapping
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _engine
from .closed_form import ExactPosterior
from .conjugate import Conjugate
from .distribution import Seed
from .model import Model
from .observations import Observations


def exact(model: Model, data: ArrayLike | None = None) -> ExactPosterior:
    """Solve a conjugate model, or a point hypothesis, by its formulas.

    >>> import bayeslab as bl
    >>> bl.exact(bl.PoissonGamma(shape=2, rate=1), [3, 0, 4, 1])["rate"].mean()
    2.0
    """
    observations = Observations(data)
    if isinstance(model, Model) and not isinstance(model, Conjugate) and not model.prior:
        return _try_every_value(_engine.Target.of(model, observations))
    if not isinstance(model, Conjugate):
        raise ValueError(f"exact needs a conjugate model, not {model!r}. Use bl.grid or bl.mcmc.")
    model.check_data(observations)
    updated = model.update(observations) if observations.n else model
    return ExactPosterior(model, observations.values, updated)


@overload
def grid(
    model: Model, data: ArrayLike | None = None, *, axes: None = None
) -> _engine.MeshPosterior: ...
@overload
def grid(
    model: Model, data: ArrayLike | None = None, *, axes: Mapping[str, ArrayLike]
) -> _engine.CallerMeshPosterior: ...
def grid(
    model: Model, data: ArrayLike | None = None, *, axes: Mapping[str, ArrayLike] | None = None
) -> _engine.MeshPosterior:
    """Solve a model on a mesh: up to three continuous parameters, and one discrete.

    The mesh finds its own range and step, or raises ConvergenceError. Give `axes`, the nodes for
    each parameter, to lay it yourself; you are then warned if an edge or a step is poor. A model
    with no continuous parameter needs no mesh: every value is tried.

    >>> import bayeslab as bl
    >>> post = bl.grid(bl.PoissonGamma(shape=2, rate=1), [3, 0, 4, 1])
    >>> [round(end, 4) for end in post["rate"].interval(0.95)]
    [0.9591, 3.417]
    """
    # 1. Write log prior + log likelihood as one function, with bounds mapped away by log or logit.
    target = _engine.Target.of(model, data)
    if axes is not None and target.dimension:
        return _engine.CallerMeshPosterior(target, axes)
    return _on_automatic_mesh(target)


def _on_automatic_mesh(target: _engine.Target) -> _engine.MeshPosterior:
    if not target.dimension:
        return _try_every_value(target)
    _engine.check_mesh_size(target)
    # 2. Find every peak that matters, with its width.
    found = _engine.find_peaks(target)
    # 3. Lay nodes that crowd around the peaks. Widen them until the edges hold no mass, and refine
    #    them until the even nodes and the odd nodes give the same sum.
    meshes = _engine.converged_meshes(found)
    # 4. The sum over all the nodes is the evidence, and a sum over the other axes is a marginal.
    return _engine.AutomaticMeshPosterior(found, meshes, solve=_on_automatic_mesh)


def mcmc(
    model: Model,
    data: ArrayLike | None = None,
    *,
    seed: Seed = 0,
    ess: int = 4000,
    progress: bool = True,
) -> _engine.SampledPosterior:
    """Solve a model by sampling, until each parameter has bulk ESS ≥ `ess` and R-hat < 1.01.

    It raises ConvergenceError if it cannot get there. The same seed gives the same draws. A run
    that takes more than a few seconds shows a progress bar.

    >>> import bayeslab as bl
    >>> post = bl.mcmc(bl.PoissonGamma(shape=2, rate=1), [3, 0, 4, 1], seed=1)
    >>> round(post["rate"].mean(), 1)
    2.0
    """
    # 1. Write log prior + log likelihood as one function, with bounds mapped away by log or logit.
    target = _engine.Target.of(model, data)
    _engine.check_sampler_size(target, ess)
    if not target.layout.names:  # a lone discrete parameter is sampled, so that there are draws
        return _try_every_value(target)
    # 2. If the model is a hierarchy, change its variables so that it has no funnel.
    rng = np.random.default_rng(seed)
    return _engine.in_best_form(target, partial(_by_mcmc, rng=rng, ess=ess, progress=progress))


def _by_mcmc(
    target: _engine.Target, rng: np.random.Generator, ess: int, progress: bool
) -> _engine.SampledPosterior:
    # 3. Find every peak that matters. The proposal starts as a Student-t density at each.
    found = _engine.find_peaks(target) if target.dimension else _engine.every_value(target)
    with _engine.Sampler(found, ess, rng, progress) as sampler:
        while True:
            # 4. Refit the proposal to its own weighted draws. This refuses if it takes too long.
            trial = sampler.tune()
            # 5. Draw all the proposals that the chains will need, and weigh them in one batch.
            sample, thin = sampler.draw_for_chains(trial)
            # 6. Send out random walks, to look for mass that the proposal does not reach.
            spots = sampler.look_for_thin_spots(sample)
            # 7. Accept or reject each proposal in turn, and check the chains' ESS and R-hat.
            sample, chains = sampler.run_chains(sample, thin, spots)
            if chains is not None:
                return _engine.SampledPosterior(found, sampler.proposal, sample, chains)
            # 8. They did not pass, so add components at the thin spots and go round again.
            sampler.refit(sample, spots.points)


def nuts(
    model: Model,
    data: ArrayLike | None = None,
    *,
    seed: Seed = 0,
    ess: int = 1000,
    progress: bool = True,
) -> _engine.NutsPosterior:
    """Solve a model of up to 1,000 continuous parameters by NumPyro's No-U-Turn sampler.

    It needs the optional extra `nuts`. It runs until each parameter has bulk ESS ≥ `ess` and
    R-hat < 1.01 with no divergence, or raises ConvergenceError. On one machine, the same seed gives
    the same draws. The posterior is like that from `mcmc`, but has no evidence.
    """
    # 1. Write log prior + log likelihood as one function, with bounds mapped away by log or logit.
    target = _engine.Target.of(model, data)
    _engine.check_nuts_can_take(target, ess)
    if not target.dimension:
        return _try_every_value(target)
    # 2. If the model is a hierarchy, change its variables so that it has no funnel.
    rng = np.random.default_rng(seed)
    return _engine.in_best_form(target, partial(_by_nuts, rng=rng, ess=ess, progress=progress))


def _by_nuts(
    target: _engine.Target, rng: np.random.Generator, ess: int, progress: bool
) -> _engine.NutsPosterior:
    # 3. Choose where the chains start.
    survey = _engine.Survey(target)
    with _engine.Nuts(survey.target, survey.origin, survey.basis, progress) as sampler:
        # 4. JAX traces the function, to get its slopes. NumPyro tunes the chains, and runs them.
        sampler.warm_up(survey.starts(rng), rng)
        points, chains = sampler.sample(ess)
    # 5. Chains can agree and yet all miss a peak, so set them against a search for peaks.
    return _engine.NutsPosterior(survey.checked(points, chains), chains)


def _try_every_value(target: _engine.Target) -> Any:
    """With no continuous parameter there is nothing to approximate: add up every value."""
    return _engine.EnumeratedPosterior(target)

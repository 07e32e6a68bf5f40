"""Running NumPyro's No-U-Turn sampler (Hoffman and Gelman 2014, JMLR 15) on a target."""

from typing import Any

import numpy as np

from ..._numerics.tracing import Traced
from ...errors import ConvergenceError
from ...families.rules import exploring
from ..sampler.chains import Chains
from ..sampler.progress import StepProgress
from ..sampler.sampler import R_HAT, check_ess
from ..target import Target

MAX_DIMENSION = 1000
CHAINS = 4
WARM_UP, _BLOCK = 500, 50  # steps of each chain. Between blocks, progress shows and Ctrl-C works
_ACCEPTANCE = 0.9  # NumPyro's own 0.8 leaves stray divergences in many sound models
_HALVINGS = 3  # of the step size, to be rid of divergences
_MOST_DRAWS = 100  # for each effective draw that is wanted
_MARGIN, _MOST_GROWTH = 1.2, 4  # of a run that has to be made longer
_SAME_DENSITY = 1e-3  # the most by which JAX's log density may differ from NumPy's


def check_nuts_can_take(target: Target, ess: Any) -> None:
    """Refuse, before any work, what this sampler cannot do."""
    check_ess(ess)
    if name := target.layout.discrete:
        raise ValueError(
            f"bl.nuts follows slopes, so it cannot take the discrete parameter {name}. Use bl.grid "
            f"or bl.mcmc, or sum {name} out of the likelihood."
        )
    if target.dimension > MAX_DIMENSION:
        raise ConvergenceError(
            f"{target.dimension:,} parameters are too many for bl.nuts, whose limit is "
            f"{MAX_DIMENSION:,}. Write the model in NumPyro, PyMC or Stan."
        )
    try:
        import numpyro  # noqa: F401
        from jax import enable_x64  # noqa: F401 (a hosted kernel may have an older JAX)
    except ImportError as error:
        raise ImportError(
            "bl.nuts needs NumPyro and JAX 0.8 or later, which are bayeslab's optional extra "
            '`nuts`. Get them with: pip install numpyro "jax>=0.8"'
        ) from error


def log_density(target: Target, point: Any) -> Any:
    """The target's log density at one point, as JAX follows it through the model's functions."""
    try:
        with exploring():
            batch, log_prior, log_jacobian, _ = target.layout.unpack(Traced(point[None]))  # type: ignore[arg-type]
            return (log_prior + log_jacobian + target.likelihood.log_density(batch)[0]).value[0]  # type: ignore[union-attr]
    except (TypeError, ValueError, IndexError, AttributeError, NotImplementedError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise ValueError(
            f"bl.nuts needs the model's slopes, but JAX cannot trace it: {cause}. Keep to "
            "arithmetic, indexing, NumPy's functions (np.where for if, np.stack for np.array) and "
            "scipy.special's (ndtr for norm.cdf), or use bl.mcmc."
        ) from error


class Nuts:
    """The chains of one run. They move in z, where a point is `origin + z @ basis`.

    Use it in a `with` block, for the length of which JAX works in double precision.
    """

    def __init__(self, target: Target, origin: np.ndarray, basis: Any, progress: bool) -> None:
        import jax
        from numpyro.infer.hmc import hmc

        self._target, self._origin, self._basis = target, origin, basis
        start, step = hmc(lambda z: -log_density(target, self._point(z)))

        def first_state(z: Any, seed: Any) -> Any:
            key = jax.random.key(seed)
            # NumPyro would pull each variance towards 0.001, which stalls a parameter near 1e-6.
            tuning = {"target_accept_prob": _ACCEPTANCE, "regularize_mass_matrix": False}
            return start(z, WARM_UP, rng_key=key, **tuning)

        def one_step(state: Any, _: None) -> Any:
            state = step(state)
            return state, (state.z, state.diverging)

        self._first_states = jax.jit(jax.vmap(first_state))
        self._block = jax.jit(jax.vmap(lambda state: jax.lax.scan(one_step, state, length=_BLOCK)))
        self._double, self._progress = jax.enable_x64(True), StepProgress(progress)

    def __enter__(self) -> "Nuts":
        self._double.__enter__()
        return self

    def __exit__(self, *details: Any) -> None:
        self._double.__exit__(*details)
        self._progress.close()

    def _point(self, z: Any) -> Any:
        return self._origin + (z if self._basis is None else z @ self._basis)

    def warm_up(self, starts: np.ndarray, rng: np.random.Generator) -> None:
        """Let NumPyro tune each chain's step size and mass matrix."""
        self._states = self._first_states(starts, rng.integers(2**32, size=CHAINS))
        if not np.isfinite(self._states.z_grad).all():
            raise ValueError(
                "The model's slope is NaN or infinite, so bl.nuts cannot follow it. Look for a "
                "missing covariate, or a root or power of zero, even on the unused side of an "
                "np.where. bl.mcmc needs no slopes."
            )
        self._advance(WARM_UP, "Warming up")

    def _advance(self, steps: float, stage: str) -> tuple[np.ndarray, int]:
        """The points of at least this many more steps, and how many of those diverged."""
        blocks, count = [], int(np.ceil(steps / _BLOCK))
        for done in range(count):
            self._progress.show(stage, done * _BLOCK, count * _BLOCK)
            self._states, block = self._block(self._states)
            blocks.append([np.asarray(part) for part in block])
        z, diverged = (np.concatenate(parts, axis=1) for parts in zip(*blocks, strict=True))
        return self._point(z), int(diverged.sum())

    def sample(self, ess: float) -> tuple[np.ndarray, Chains]:
        """Points (chain × draw × column) and their chains. A divergence starts them afresh."""
        for _ in range(_HALVINGS + 1):
            if result := self._sample_unless_divergent(ess):
                return result
            tuning = self._states.adapt_state
            tuning = tuning._replace(step_size=tuning.step_size / 2)
            self._states = self._states._replace(adapt_state=tuning)
        raise ConvergenceError(
            "Divergences remain even with short steps, so the draws may be biased. The posterior "
            "has a funnel, or a cliff such as a bound that the data set on a parameter, or it is "
            "improper. Put any bound into the prior, and use proper priors that keep scales away "
            "from zero, or use bl.grid or bl.mcmc, which can take cliffs."
        )

    def _sample_unless_divergent(self, ess: float) -> tuple[np.ndarray, Chains] | None:
        points, wanted = np.empty((CHAINS, 0, self._target.dimension)), 2 * ess / CHAINS
        while True:
            more, divergences = self._advance(wanted - points.shape[1], "Sampling")
            if divergences:
                return None
            points = np.concatenate([points, more], axis=1)
            chains = Chains(self._target, points)
            if chains.least_ess >= ess and chains.greatest_r_hat < R_HAT:
                self._check_tracing(points[:, -1])
                return points, chains
            shortfall = max(ess / chains.least_ess, (chains.greatest_r_hat - 1) / (R_HAT - 1))
            if not CHAINS * points.shape[1] * shortfall < _MOST_DRAWS * ess:
                raise ConvergenceError(
                    f"The chains do not mix: R-hat is {chains.greatest_r_hat:.2f}, and the ESS "
                    f"{chains.least_ess:.0f}. The posterior may have several peaks, which bl.mcmc "
                    "can weigh, or a long ridge, or be improper. Centre and scale the covariates, "
                    "and use proper priors that tell the parameters apart."
                )
            wanted = points.shape[1] * min(_MARGIN * shortfall, _MOST_GROWTH)

    def _check_tracing(self, points: np.ndarray) -> None:
        """Refuse unless JAX and NumPy read the model alike where the chains now stand."""
        by_jax, by_numpy = -np.asarray(self._states.potential_energy), self._target.height(points)
        if not np.allclose(by_jax, by_numpy, rtol=1e-9, atol=_SAME_DENSITY):
            raise ConvergenceError(
                "JAX and NumPy give this model different densities, so the draws cannot be "
                "trusted. Look for an array that is changed in place, or use bl.mcmc."
            )

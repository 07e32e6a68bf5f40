"""A few weighted values that add up any smooth function as many data would.

The Gauss rule with m nodes has the same first 2m moments as the data. Its nodes are the eigenvalues
of a tridiagonal matrix, which Lanczos's recurrence gives (Golub and Welsch 1969, Math. Comp. 23).
"""

import numpy as np

from .._numerics.scale import Scale

#: The nodes in a rule, and in the rougher one that checks it.
ORDERS = 32, 24
_ROUNDING = 1e-7  # what rounding the nodes may add to a sum of log densities


def gauss_rules(
    values: np.ndarray, counts: np.ndarray, scale: Scale, blocks: int
) -> tuple[np.ndarray, np.ndarray]:
    """Nodes for these sorted values, and a column of weights for each of the two orders.

    The least and the greatest value are the first two nodes: a bound, or censoring, shows there.
    The range between is cut into equal blocks, each with its own rules.
    """
    x, weights = values[1:-1], counts[1:-1]
    # A log density is smoothest on the unconstrained scale, or else with its tails drawn in.
    centre, spread = x[x.size // 2], (x[-x.size // 4] - x[x.size // 4]) / 2
    is_bounded = any(scale.bounds)
    is_offset = np.spacing(abs(centre)) / spread * counts.sum() > _ROUNDING
    u = scale.position(x) if is_bounded else np.arcsinh((x - centre) / spread)
    cuts = np.searchsorted(u, np.linspace(u[0], u[-1], blocks + 1)[1:-1])

    parts = [(values[[0, -1]], np.outer(counts[[0, -1]], [1, 1]))]
    for block in np.split(np.arange(x.size), cuts):
        if block.size <= sum(ORDERS):
            parts.append((x[block], np.outer(weights[block], [1, 1])))
            continue
        matrix = _jacobi_matrix(u[block] - u[block[0]], weights[block])
        for order, column in zip(ORDERS, np.eye(2), strict=True):
            nodes, vectors = np.linalg.eigh(matrix[:order, :order])
            nodes, shares = u[block[0]] + nodes, vectors[0] ** 2
            if is_bounded:
                nodes = scale.value(nodes)[0]
            elif is_offset:
                nodes, shares = _on_both_sides(centre, spread * np.sinh(nodes), shares)
            else:
                nodes = centre + spread * np.sinh(nodes)
            own = np.outer(weights[block].sum() * shares, column)
            parts.append((nodes.clip(x[block[0]], x[block[-1]]), own))
    return np.concatenate([part[0] for part in parts]), np.vstack([part[1] for part in parts])


def _on_both_sides(centre: float, gaps: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, ...]:
    """Share each node between the two floats beside it, so that a large centre costs no digits."""
    nodes = centre + gaps
    lost = gaps - (nodes - centre)
    others = np.nextafter(nodes, np.copysign(np.inf, lost))
    moved = shares * lost / (others - nodes)
    return np.r_[nodes, others], np.r_[shares - moved, moved]


def _jacobi_matrix(u: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The lower triangle of the recurrence of the polynomials that are orthogonal over the data."""
    matrix = np.zeros((ORDERS[0] + 1, ORDERS[0]))
    before, present = np.zeros(u.size), np.sqrt(weights / weights.sum())
    for k in range(ORDERS[0]):
        following = u * present - matrix[k, k - 1] * before
        matrix[k, k] = following @ present
        following -= matrix[k, k] * present
        matrix[k + 1, k] = np.sqrt(following @ following)
        before, present = present, following / (matrix[k + 1, k] or 1)
    return matrix

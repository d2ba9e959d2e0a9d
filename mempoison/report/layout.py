"""Places a network's agents in the plane, as complex numbers. The same links give the same picture.

Distances in the picture follow distances in the network. Only those to a few pivot agents are
used, so the time grows with the agents and not with their square.
"""

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

PIVOT_PAIRS = 200_000  # pivots times agents
ROUNDS = 60
CROWD = 800  # more agents than this are spread evenly over a disc


def lay_out(agents: int, edges: np.ndarray) -> np.ndarray:
    order = np.arange(agents)
    spiral = np.sqrt((order + 0.5) / agents) * np.exp(1j * np.pi * (3 - 5**0.5) * order)
    if not len(edges):
        return spiral
    pivots = np.linspace(0, agents - 1, min(agents, PIVOT_PAIRS // agents)).astype(int)
    matrix = coo_array((np.ones(len(edges)), tuple(edges.T)), (agents, agents)).tocsr()
    hops = csgraph.shortest_path(matrix, directed=False, unweighted=True, indices=pivots).T
    apart = np.isinf(hops)
    hops[apart] = hops[~apart].max() / 2 + 1  # separate parts sit close by
    points, links = _project(hops) + 0.1 * spiral, np.vstack([edges, edges[:, ::-1]])
    if agents > CROWD:
        return _seat(points, spiral, links)
    return _separate(_relax(points, pivots, hops, links) + 1e-3 * spiral)


def _project(hops: np.ndarray) -> np.ndarray:
    """A first guess, by classical scaling."""
    squares = hops[:, :: hops.shape[1] // 20 + 1] ** 2  # a few pivots are enough
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(squares.T @ squares)[1][:, -2:]
    points = squares @ (axes * np.copysign(1, axes[0])) @ [1j, 1]
    return points * hops.mean() / (np.abs(points).mean() + 1e-9)


def _relax(
    points: np.ndarray, pivots: np.ndarray, hops: np.ndarray, links: np.ndarray
) -> np.ndarray:
    """Move each agent to the mean of where the pivots and its neighbours would have it."""
    agents, (one, other) = len(points), links.T
    weights = ((hops > 0) / np.maximum(hops, 1) ** 2).astype(np.float32)
    weights *= (agents / len(pivots)) ** 0.5  # a pivot stands for the agents around it
    total = weights.sum(axis=1) + np.bincount(one, minlength=agents)
    reach = (weights * hops).astype(np.float32)
    for _ in range(ROUNDS):
        points = points.astype(np.complex64)
        away = points[:, None] - points[pivots]
        pull = (weights * points[pivots] + away * (reach / (np.abs(away) + 1e-9))).sum(axis=1)
        along = points[other] + np.sign(points[one] - points[other])
        points = (points + 3 * (pull + _sum_by(one, along, agents)) / total) / 4
    return points


def _separate(points: np.ndarray) -> np.ndarray:
    """Push overlapping agents apart, and fit the picture into the square from -1 to 1."""
    gap = min(1.45 / len(points) ** 0.5, 0.2)
    points = _fit(points)
    for _ in range(ROUNDS):
        plane = np.column_stack([points.real, points.imag])
        others = KDTree(plane).query(plane, k=min(7, len(points)))[1][:, 1:]
        away = points[:, None] - points[others]
        points = points + (np.sign(away) * np.maximum(gap - np.abs(away), 0)).sum(axis=1) / 2
    return _fit(points)


def _seat(points: np.ndarray, seats: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Give each agent a seat near its neighbours, by turns pulling them in and spreading them."""
    agents, (one, other) = len(points), links.T
    for number in range(ROUNDS):
        for _ in range(4):
            weights = 1 / (np.abs(points[one] - points[other]) + 0.02)  # shortcuts pull less
            pull = _sum_by(one, weights * points[other], agents) + 10 * points
            points = pull / (np.bincount(one, weights, agents) + 10)
        turn = np.exp(1j * number)  # so that the strips leave no trace
        points[_in_strips(points * turn)] = seats[_in_strips(seats * turn)]
    return points


def _in_strips(points: np.ndarray) -> np.ndarray:
    """The points' order by upright strips that hold equally many, and within each by height."""
    strips = points.real.argsort().argsort() // round(len(points) ** 0.5)
    return np.lexsort([points.imag, strips])


def _fit(points: np.ndarray) -> np.ndarray:
    low, high = (end(points.real) + 1j * end(points.imag) for end in (np.min, np.max))
    return (2 * points - low - high) / max((high - low).real, (high - low).imag)


def _sum_by(groups: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(groups, values.real, count) + 1j * np.bincount(groups, values.imag, count)

"""The messages of a batch, sorted by the node that receives them, so that a node's sum stays in registers.

`links` has a row for each message: its source and target, numbered across the batch, and its edge. Each node's first
message is from itself, and its edge is -1. A graph's messages therefore start at its first node plus its first edge.
"""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import inline, kernel

SOURCE, TARGET, EDGE = 0, 1, 2
SYMMETRIC, MEAN, ATTENTION = 0, 1, 2  # the aggregations of GCN, GraphSAGE and GAT


@kernel
def sort(nodes: ndarray, edge_counts: ndarray, edges: ndarray, count: int, aggregation: int) -> tuple[ndarray, ndarray]:
    """`links` for `count` nodes, and each message's share. But in a mean, a self-loop among the edges has none."""
    links, shares = np.empty((count + len(edges), 3), np.int32), np.empty(count + len(edges), np.float32)
    place, loops, norm = np.zeros(count, np.uint32), np.zeros(count, np.uint32), np.empty(count, np.float32)
    one, start, first = np.float32(1), 0, 0
    for graph in range(len(nodes)):
        for e in span(first, edge_counts[graph]):
            t = np.uint64(start + edges[e, 1])
            place[t] += 1
            if edges[e, 0] == edges[e, 1]:
                loops[t] += 1
        start, first = start + nodes[graph], first + edge_counts[graph]

    for i in range(count):
        norm[i] = one / (np.float32(place[i]) if aggregation == MEAN else np.sqrt(np.float32(place[i] - loops[i] + 1)))
    m = np.uint64(0)
    for i in range(count):
        links[m, SOURCE], links[m, TARGET], links[m, EDGE] = i, i, -1
        shares[m] = norm[i] * norm[i] if aggregation == SYMMETRIC else one
        m, place[i] = m + np.uint64(place[i] + 1), m + 1

    start = first = 0
    for graph in range(len(nodes)):
        for e in span(first, edge_counts[graph]):
            s, t = np.uint64(start + edges[e, 0]), np.uint64(start + edges[e, 1])
            m = np.uint64(place[t])
            place[t] += 1
            links[m, SOURCE], links[m, TARGET], links[m, EDGE] = s, t, e
            share = norm[s] * norm[t] if aggregation == SYMMETRIC else one
            shares[m] = norm[t] if aggregation == MEAN else share * np.float32(s != t)
        start, first = start + nodes[graph], first + edge_counts[graph]
    return links, shares


@inline
def span(first: int, count: int) -> range:
    """Unsigned indices, which spare Numba its test for negative ones."""
    return range(np.uint64(first), np.uint64(first + count))


@inline
def gate(mask: ndarray, edge: int) -> np.float32:
    """How much of a message the edge mask lets through."""
    return mask[edge] if len(mask) and edge >= 0 else np.float32(1)

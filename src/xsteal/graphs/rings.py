"""Which edges lie on a ring."""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import kernel


@kernel
def on_ring(edges: ndarray, counted: ndarray, nodes: int) -> ndarray:
    """[E] true for the edges [E, 2] that lie on a cycle of those marked in `counted` [E].

    Directions and repeats make no difference, and a self-loop is no ring. All other edges are bridges, found as by
    Tarjan: in a depth-first search, nothing below a bridge has an edge to anything above it.
    """
    ends = edges.ravel()  # End 2e is edge e's source, and end 2e + 1 its target.
    first, following = np.full(nodes, -1, np.int64), np.empty(len(ends), np.int64)  # each node's ends, as a chain
    for end in range(len(ends)):
        if not 0 <= ends[end] < nodes:
            raise IndexError("An edge leads to a node that is not there.")
        if counted[end >> 1]:
            following[end], first[ends[end]] = first[ends[end]], end
    visit, highest, parent = np.zeros(nodes, np.int64), np.empty(nodes, np.int64), np.full(nodes, -1, np.int64)
    clock = 0
    for root in range(nodes):
        node = root if visit[root] == 0 else -1
        while node >= 0:
            if visit[node] == 0:
                clock += 1
                visit[node] = highest[node] = clock
            end = first[node]
            if end < 0:
                child, node = node, parent[node]
                if node >= 0:
                    highest[node] = min(highest[node], highest[child])
                continue
            first[node], other = following[end], ends[end ^ 1]
            if visit[other] == 0:
                parent[other] = node
                node = other
            elif other != parent[node]:
                highest[node] = min(highest[node], visit[other])
    ring = np.empty(len(edges), np.bool_)
    for edge in range(len(edges)):
        u, v = edges[edge, 0], edges[edge, 1]
        lower = u if visit[u] > visit[v] else v
        ring[edge] = counted[edge] and u != v and highest[lower] < visit[lower]
    return ring

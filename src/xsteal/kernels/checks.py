"""The one guard between a hand-made batch and kernels that check no bounds."""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import kernel


@kernel
def check_batch(nodes: ndarray, edge_counts: ndarray, edges: ndarray, rows: ndarray, table_rows: int) -> None:
    node_total = edge_total = 0
    for graph in range(min(len(nodes), len(edge_counts))):
        if nodes[graph] < 0 or edge_counts[graph] < 0:
            raise ValueError("A GraphBatch has a negative count.")
        node_total, edge_total = node_total + nodes[graph], edge_total + edge_counts[graph]
    if len(nodes) != len(edge_counts) or node_total != len(rows) or (edge_total, 2) != edges.shape:
        raise ValueError("A GraphBatch's node_counts and edge_counts do not add up to its rows and edges.")

    beyond, first, ends = False, 0, edges.ravel()
    for graph in range(len(nodes)):
        own, size = ends[first : first + 2 * edge_counts[graph]], np.uint64(nodes[graph])
        for i in range(len(own)):
            beyond |= bool(np.uint64(np.int64(own[i])) >= size)
        first += len(own)
    if beyond:
        raise ValueError("A GraphBatch's edges must number their nodes from 0 in each graph. See xsteal.graphs.pack.")
    for i in range(len(rows)):
        beyond |= bool(np.uint64(rows[i]) >= np.uint64(table_rows))
    if beyond:
        raise ValueError("A GraphBatch's rows point beyond its features.")

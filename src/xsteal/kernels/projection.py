"""A layer's matrix product, x @ W, and its gradients.

Each row is summed in one fixed order, so a graph's result is the same to the last bit in any batch.
"""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import (
    LANES,
    WIDTH_STEP,
    add_to,
    kernel,
    load,
    load_one,
    lowest_bit,
    matrix,
    nonzero_lanes,
    store,
    total,
    zero_matrix,
    zeros,
)


@kernel
def multiply(a: ndarray, b: ndarray, out: ndarray, rows: ndarray) -> None:
    """out[rows] = a[rows] @ b[: a.shape[1]], three rows at a time. The last tile repeats the last row.

    After a ReLU, half the columns are often zero in all three rows. Skipping those changes no sum.
    """
    last, inner, one = len(rows) - 1, a.shape[1], np.uint64(1)
    panel = b if b.shape[1] == LANES else matrix(inner, LANES)
    for j in range(0, out.shape[1], LANES):
        for k in range(inner if b.shape[1] > LANES else 0):  # Side by side, these columns fit the first cache.
            store(panel, k, 0, load(b, k, j))
        for tile in range(0, len(rows), 3):
            i0, i1, i2 = rows[tile], rows[min(tile + 1, last)], rows[min(tile + 2, last)]
            s0 = s1 = s2 = zeros()
            for first in range(0, inner, LANES):
                columns = ~np.uint64(0) >> np.uint64(64 - min(LANES, inner - first))
                if a.strides[1] == a.itemsize and first + LANES <= inner:
                    columns = np.uint64(0)
                    for i in (i0, i1, i2):
                        columns |= nonzero_lanes(load(a, i, first))
                while columns:
                    k, columns = first + lowest_bit(columns), columns & (columns - one)
                    row = load(panel, k, 0)
                    s0 = s0 + load_one(a, i0, k) * row
                    s1 = s1 + load_one(a, i1, k) * row
                    s2 = s2 + load_one(a, i2, k) * row
            store(out, i0, j, s0)
            store(out, i1, j, s1)
            store(out, i2, j, s2)


@kernel
def _spans(nodes: ndarray, member: ndarray, members: int) -> ndarray:
    """Where each member's nodes start, and where the last one's end."""
    spans = np.zeros(members + 1, np.int64)
    for graph in range(len(nodes)):
        spans[member[graph] + 1] += nodes[graph]
    for m in range(members):
        spans[m + 1] += spans[m]
    return spans


@kernel
def _gather(table: ndarray, rows: ndarray) -> ndarray:
    out = matrix(len(rows), table.shape[1])
    for i in range(len(rows)):
        source, target = table[rows[i]], out[i]
        for j in range(len(source)):
            target[j] = source[j]
    return out


@kernel
def _copy_rows(table: ndarray, rows: ndarray, out: ndarray, places: ndarray) -> None:
    for i in places:
        for j in range(0, out.shape[1], LANES):
            store(out, i, j, load(table, rows[i], j))


@kernel
def _repeats(x: ndarray, nodes: ndarray, member: ndarray) -> ndarray:
    """For each row, the same node's row in the graph before if the two are equal, or else itself.

    A search sends graphs that differ in one edge, and nodes far from that edge then need no product of their own.
    """
    first, start = np.arange(len(x)), 0
    for graph in range(1, len(nodes)):
        start += nodes[graph - 1]
        if nodes[graph] == nodes[graph - 1] and member[graph] == member[graph - 1]:
            for i in range(start, start + nodes[graph]):
                differing = np.uint64(0)
                for j in range(0, x.shape[1], LANES):
                    differing |= nonzero_lanes(load(x, i, j) - load(x, i - nodes[graph], j))
                first[i] -= nodes[graph] * (differing == 0)
    return first


@kernel
def _those(source: ndarray, start: int, stop: int, repeated: bool) -> ndarray:
    """The rows from `start` to `stop` that repeat another, or those that do not."""
    rows, count = np.empty(stop - start, np.int64), 0
    for i in range(start, stop):
        rows[count] = i
        count += (source[i] != i) == repeated
    return rows[:count]


@kernel
def forward(x: ndarray, rows: ndarray, weight: ndarray, nodes: ndarray, member: ndarray) -> ndarray:
    """x @ weight[member] or, if there are `rows`, x[rows] @ weight[member]."""
    spans, width = _spans(nodes, member, len(weight)), weight.shape[2]
    out = matrix(spans[-1], width)
    source = _repeats(x, nodes, member) if len(rows) == 0 else rows
    for m in range(len(weight)):
        start, stop = spans[m], spans[m + 1]
        if len(rows) == 0:
            multiply(x, weight[m], out, _those(source, start, stop, repeated=False))
            _copy_rows(out, source, out, _those(source, start, stop, repeated=True))
        elif len(x) > stop - start:
            multiply(_gather(x, rows[start:stop]), weight[m], out[start:stop], np.arange(stop - start))
        else:
            table = matrix(len(x), width)
            multiply(x, weight[m], table, np.arange(len(x)))
            _copy_rows(table, rows, out, np.arange(start, stop))
    return out


@kernel
def weight_gradient(
    grad: ndarray, x: ndarray, rows: ndarray, grad_weight: ndarray, nodes: ndarray, member: ndarray
) -> None:
    """Fill the rows of `grad_weight` that `forward` multiplies by."""
    spans, width = _spans(nodes, member, len(grad_weight)), grad.shape[1]
    for m in range(len(grad_weight)):
        start, stop = spans[m], spans[m + 1]
        if len(rows) == 0:
            inputs, outputs = x[start:stop], grad[start:stop]
        elif len(x) > stop - start:
            inputs, outputs = _gather(x, rows[start:stop]), grad[start:stop]
        else:
            inputs, outputs = x, zero_matrix(len(x), width)
            for i in range(start, stop):
                for j in range(0, width, LANES):
                    add_to(outputs, rows[i], j, load(grad, i, j))
        multiply(inputs.T, outputs, grad_weight[m], np.arange(x.shape[1]))


@kernel
def input_gradient(grad: ndarray, weight: ndarray, inputs: int, nodes: ndarray, member: ndarray) -> ndarray:
    """grad @ weight[member, :inputs].T, with spare columns up to a whole vector."""
    spans, width = _spans(nodes, member, len(weight)), weight.shape[2]
    padded = -(-inputs // WIDTH_STEP) * WIDTH_STEP
    out, transposed = matrix(len(grad), padded), zero_matrix(width, padded)
    for m in range(len(weight)):
        start, stop, own = spans[m], spans[m + 1], weight[m]
        if stop > start:
            for j in range(width):
                for k in range(inputs):
                    store(transposed, j, k, load_one(own, k, j))
            multiply(grad, transposed, out, np.arange(start, stop))
    return out


@kernel
def scale(h: ndarray, factors: ndarray) -> ndarray:
    """Each row times its factor."""
    out = matrix(len(h), h.shape[1])
    for i in range(len(h)):
        for j in range(0, h.shape[1], LANES):
            store(out, i, j, factors[i] * load(h, i, j))
    return out


@kernel
def row_products(a: ndarray, b: ndarray) -> ndarray:
    """The dot product of each row of `a` with the same row of `b`."""
    out = np.empty(len(a), np.float32)
    for i in range(len(a)):
        products = zeros()
        for j in range(0, a.shape[1], LANES):
            products = products + load(a, i, j) * load(b, i, j)
        out[i] = total(products)
    return out

"""Drawing random node pairs, and flipping pairs in copies of graphs. Pair {u < v} has the number v(v − 1)/2 + u."""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import inline, kernel
from xsteal.randomness import GOLDEN, MIX_1, MIX_2

OUT_OF_RANGE = "A pair's number is beyond the pairs of its graph."


@inline
def _uniform(key: int, position: int) -> float:
    """`randomness.uniform(randomness.derive(key, position))`."""
    bits = np.uint64((position + 1) * GOLDEN + key)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(MIX_1)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(MIX_2)
    return (np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) * 2.0**-52


@kernel
def sample(pairs: ndarray, keys: ndarray, chance: float, skip: ndarray) -> tuple[ndarray, ndarray]:
    """For each key, the pair numbers below `pairs` that come up, but for `skip`, and how many."""
    counts, stretch, room = np.empty(len(pairs), np.int64), 1 / np.log1p(-chance), 1
    for count in pairs:
        room += int(count * chance * 1.05) + 2
    while True:
        chosen, size = np.empty(room, np.int64), 0
        for i in range(len(pairs)):
            pair, draw, before = -1.0, 0, size
            while True:
                pair += 1 + np.floor(np.log(_uniform(keys[i], draw)) * stretch)
                if pair >= pairs[i]:
                    break
                chosen[min(size, room - 1)] = pair
                size, draw = size + (pair != skip[i]), draw + 1
            counts[i] = size - before
        if size < room:
            return chosen[:size], counts
        room = size + 1


@kernel
def flip(
    rows: ndarray,
    edges: ndarray,
    ptr: ndarray,
    edge_ptr: ndarray,
    index: ndarray,
    flips: ndarray,
    flip_counts: ndarray,
    toggles: ndarray,
) -> tuple[ndarray, ndarray, ndarray]:
    """The rows, edges and edge counts of copies of the graphs `index`, each with its own pairs flipped.

    Each graph gives a copy for each entry of its row of `toggles`: one more pair to flip after the others, or -1.
    """
    nodes = room = largest = 0
    for graph in index:
        nodes += ptr[graph + 1] - ptr[graph]
        room += edge_ptr[graph + 1] - edge_ptr[graph] + 2
        largest = max(largest, ptr[graph + 1] - ptr[graph])
    each, counts = toggles.shape[1], np.empty(toggles.size, np.int64)
    new_rows, new_edges = np.empty(each * nodes, np.int64), np.empty((each * (room + 2 * len(flips)), 2), np.int32)
    state = np.zeros(largest * (largest - 1) // 2 + 1, np.uint8)  # Bit 0: flip this pair. Bit 1: it is an edge.
    spare = np.uint64(len(state) - 1)  # for self-loops
    node = size = np.uint64(0)
    first, one = 0, np.uint64(1)
    for copy in range(len(counts)):
        place, turn = divmod(copy, each)
        graph, toggle, own, before = index[place], toggles[place, turn], flips[first : first + flip_counts[place]], size
        for i in range(np.uint64(ptr[graph]), np.uint64(ptr[graph + 1])):
            new_rows[node] = rows[i]
            node += one
        limit = (ptr[graph + 1] - ptr[graph]) * (ptr[graph + 1] - ptr[graph] - 1) // 2
        if toggle >= limit:
            raise IndexError(OUT_OF_RANGE)
        for pair in own:
            if not 0 <= pair < limit:
                raise IndexError(OUT_OF_RANGE)
            state[pair] = 1
        if toggle >= 0:
            state[toggle] ^= 1
        for e in range(np.uint64(edge_ptr[graph]), np.uint64(edge_ptr[graph + 1])):
            s, t = edges[e, 0], edges[e, 1]
            high = max(s, t)
            slot = np.uint64((high * (high - 1) >> 1) + min(s, t)) if s != t else spare
            flipped = state[slot] & 1
            state[slot] = 3 * flipped
            new_edges[size, 0], new_edges[size, 1] = s, t
            size += np.uint64(1 - flipped)
        for k in range(len(own) + (toggle >= 0)):
            pair = own[k] if k < len(own) else toggle
            high = int((1 + np.sqrt(1 + 8 * pair)) * 0.5)
            low = pair - (high * (high - 1) >> 1)
            new_edges[size, 0], new_edges[size, 1] = low, high
            new_edges[size + one, 0], new_edges[size + one, 1] = high, low
            size += np.uint64(2 * (state[pair] == 1))
            state[pair] = 0
        counts[copy], first = size - before, first + len(own) * (turn == each - 1)
    return new_rows, new_edges[:size], counts

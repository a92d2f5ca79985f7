"""A picture of some of a run's boundary pairs."""

from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from xsteal import record

_MOST_NODES = 150  # Larger graphs are slow to lay out, and unreadable.
_STYLES: dict[str, dict[str, Any]] = {
    "kept": {"color": "#9a9a9a", "linewidth": 1.0},
    "removed": {"color": "#d55e00", "linewidth": 2.2, "linestyle": (0, (2, 1))},
    "added": {"color": "#0072b2", "linewidth": 2.2},
}
_EXPLAINED, _OTHER = "#f0b400", "white"


def draw_pairs(folder: Path, each_phase: int = 3) -> Figure | None:
    """Each panel lays a pair over each other. None if the run in `folder` has no pair small enough to draw."""
    table = pd.read_csv(folder / record.LABELLED_TABLE)
    chosen = table[(table.phase > 0) & (table.distance > 0) & table.nodes.between(2, _MOST_NODES)]
    chosen = chosen.groupby("phase").head(each_phase)
    if chosen.empty:
        return None
    graphs = {
        name: value.numpy() for name, value in torch.load(folder / record.LABELLED_GRAPHS, weights_only=True).items()
    }
    rows, columns = -(-len(chosen) // each_phase), min(len(chosen), each_phase)
    figure = Figure(figsize=(max(2.8 * columns, 5.2), 2.7 * rows + 0.4))
    figure.subplots_adjust(0.02, 0.4 / figure.get_figheight(), 0.98, 1 - 0.3 / figure.get_figheight(), 0.05, 0.15)
    for place, (number, pair) in enumerate(chosen.iterrows(), start=1):
        axes = figure.add_subplot(rows, columns, place)
        _draw(axes, graphs, int(number))
        flips = f"{pair.distance} flip" + "s" * (pair.distance > 1)
        axes.set_title(f"Phase {pair.phase}: class {table.label[number - 1]} → {pair.label}, {flips}", fontsize=9)
    keys = [Line2D([], [], label=f"{name} edge", **_STYLES[name]) for name in ("removed", "added")]
    keys.append(Line2D([], [], label="in the explanation", linestyle="", marker="o", mfc=_EXPLAINED, mec="#444444"))
    figure.legend(handles=keys, loc="lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def _draw(axes: Axes, graphs: dict[str, np.ndarray], number: int) -> None:
    """Graph `number` over the one before it."""
    before, after = _edges(graphs, number - 1), _edges(graphs, number)
    explained = graphs["node_mask"][graphs["batch"] == number - 1]
    places = _layout(len(explained), before)
    for name, edges in (("kept", before & after), ("removed", before - after), ("added", after - before)):
        axes.add_collection(LineCollection([places[list(edge)] for edge in sorted(edges)], **_STYLES[name]))
    colours = np.where(explained, _EXPLAINED, _OTHER)
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=min(45, 1200 / len(places)),
        c=colours,
        edgecolors="#444444",
        linewidths=0.7,
        zorder=3,
    )
    axes.set(aspect="equal", xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
    axes.set_axis_off()


def _edges(graphs: dict[str, np.ndarray], number: int) -> set[tuple[int, int]]:
    edges = graphs["edge_index"][:, graphs["batch"][graphs["edge_index"][0]] == number]
    return {(min(edge), max(edge)) for edge in (edges.T - graphs["batch"].searchsorted(number)).tolist()}


def _layout(nodes: int, edges: set[tuple[int, int]]) -> np.ndarray:
    """Kamada and Kawai's layout, with unconnected parts kept close."""
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(edges)
    distances = nx.floyd_warshall_numpy(graph)
    distances[np.isinf(distances)] = distances[np.isfinite(distances)].max() / 2 + 2
    places = nx.kamada_kawai_layout(graph, dist={node: dict(enumerate(row)) for node, row in enumerate(distances)})
    return np.array([places[node] for node in range(nodes)])

"""Graphs, victims and defences for the tests of defences, the service and the protocol."""

import re
from dataclasses import replace

import torch
from hydra.utils import instantiate

from tests import samples
from xsteal.defenses import Shield
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.edits import flip
from xsteal.graphs.pairs import Pairs, pair_counts
from xsteal.oracle import Masks
from xsteal.randomness import Stream
from xsteal.service import BlackBox

NAMES = ["mask_noise", "coarse_mask", "label_noise", "plausibility", "prada"]
OWNER, HONEST = samples.random_graphs(600, nodes=(6, 12)).split([300, 300])
VICTIM = samples.victim(OWNER)


def defense(name, **changes):
    return instantiate(samples.config(f"defense=[{','.join(NAMES)}]").defense[name], **changes)


def every_defense():
    changes = {"prada": {"window": 20, "memory": 50}, "label_noise": {"near": 0.3}}
    return [defense(name, **changes.get(name, {})) for name in NAMES]


def box(*defenses, explainer="cam", budget=None, seed=0, victim=VICTIM, owner=OWNER):
    explainer = samples.shipped("explainer", explainer) if isinstance(explainer, str) else explainer
    return BlackBox(victim, explainer, budget, Stream(seed), Shield.of(defenses, victim, owner))


def edited(graphs, copies):
    """Copies of each graph in a row, each with one pair flipped."""
    index = torch.arange(len(graphs)).repeat_interleave(copies)
    return flip(graphs, Pairs.one_each(torch.arange(len(index)) % pair_counts(graphs)[index]), index)


def renumbered(graphs):
    """The same graphs with their nodes in another order, and for each new node the old one."""
    old = ragged.descending(Stream(1).bits(torch.arange(graphs.num_nodes)), graphs.batch)
    edges = old.argsort()[graphs.edge_index] - graphs.ptr[graphs.edge_batch]
    return replace(graphs, rows=graphs.rows[old], edges=edges.T.int().contiguous()), old


def plain(*answers):
    """Labels, node masks and edge masks as lists."""
    masks = Masks.cat([part.masks for part in answers])
    return torch.cat([part.labels for part in answers]).tolist(), masks.nodes.tolist(), masks.edges.tolist()


def example(page, language="python", number=0):
    text = (samples.CONF.parent / "docs" / page).read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)[number]


MIXED = GraphBatch.cat([HONEST[:20], samples.awkward_graphs(), edited(HONEST[:3], 12), HONEST[20:45]])

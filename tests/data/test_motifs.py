from pathlib import Path

import pytest
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from xsteal.data import Motifs
from xsteal.data.motifs import NITROGEN, OXYGEN
from xsteal.graphs.ragged import totals


def generate(graphs, seed):
    return Motifs(name="motifs", graphs=graphs, seed=seed, split_seed=42, split_file=None).load(Path("unused"))


@pytest.fixture(scope="module")
def data():
    return generate(2000, seed=0)


def test_the_rule_gives_every_label_and_true_node(data):
    graphs = data.graphs
    element, (u, v) = graphs.x.argmax(1), graphs.edge_index
    nitro = (element == NITROGEN) & (totals(element[v] == OXYGEN, u, graphs.num_nodes) == 2)
    its_oxygens = (element == OXYGEN) & (totals(nitro[v], u, graphs.num_nodes) > 0)
    assert torch.equal(totals(nitro, graphs.batch, len(graphs)).clamp(max=1), data.labels)
    assert torch.equal(nitro | its_oxygens, data.true_nodes)
    assert data.labels.bincount().tolist() == [1000, 1000]


def test_graphs_look_like_molecules(data):
    graphs = data.graphs
    u, v = graphs.edge_index
    adjacency = coo_array((torch.ones(len(u)).numpy(), (u.numpy(), v.numpy()))).tocsr()
    assert (adjacency != adjacency.T).nnz == 0
    assert (adjacency.max(), adjacency.trace()) == (1, 0)
    assert connected_components(adjacency)[0] == len(graphs)
    assert (u.bincount() <= torch.tensor([4, 3, 2, 2, 1, 1])[graphs.x.argmax(1)]).all()
    assert 12 <= graphs.node_counts.min() <= graphs.node_counts.max() <= 25
    assert set((graphs.edge_counts // 2 - graphs.node_counts + 1).tolist()) == {1, 2}


def test_counting_atoms_and_bonds_does_not_tell_the_class(data):
    graphs = data.graphs
    counts = torch.column_stack([totals(graphs.x, graphs.batch, len(graphs)), graphs.edge_counts])
    forest = RandomForestClassifier(20, random_state=0)
    assert cross_val_score(forest, counts.numpy(), data.labels.numpy(), cv=2).mean() < 0.54


def test_the_seed_decides_the_graphs():
    first, again, other = (generate(20, seed).graphs.edges.tolist() for seed in (0, 0, 1))
    assert first == again != other

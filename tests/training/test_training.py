import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from experiments.bench.stock_model import StockClassifier
from tests import samples
from xsteal.errors import InputError
from xsteal.graphs import to_pyg
from xsteal.models import GraphClassifier
from xsteal.training import Grid, Task
from xsteal.training.adam import Adam
from xsteal.training.feed import Feed

every_arch = pytest.mark.parametrize("arch", samples.ARCHS)
CLOSE = {"atol": 1e-4, "rtol": 1e-3}


def task(count=21, seed=0, device="cpu"):
    graphs = samples.random_graphs(count, seed)
    return Task(graphs.to(device), samples.victim(graphs, classes=3).predict(graphs).to(device), seed)


def recipe(arch="gcn", **changes):
    return samples.recipe(arch, **{"hidden": 16, "epochs": 3, "batch_size": 8, "dropout": 0.0} | changes)


def outcome(fitted):
    return fitted.model.pyg_state_dict(), fitted.loss, fitted.accuracy


@pytest.mark.parametrize("decay", [0.0, 0.1])
def test_adam_equals_torchs(decay, device):
    generator = torch.Generator().manual_seed(0)
    ours = [torch.randn(shape, generator=generator).to(device) for shape in [(3, 7), (5,)]]
    theirs = [tensor.clone() for tensor in ours]
    adam, stock = Adam(ours, 0.01, decay), torch.optim.Adam(theirs, 0.01, weight_decay=decay)
    for step in range(30):
        for tensor in theirs:
            tensor.grad = torch.randn(tensor.shape[::-1], generator=generator).t().to(device) * 10.0 ** (step // 3 - 9)
        adam.step([tensor.grad for tensor in theirs])
        stock.step()
    assert_close(ours, theirs)


def test_each_epoch_meets_every_graph_once_in_a_new_order():
    legs = list(Feed([Task(task().graphs, torch.arange(21), 0)], 8, [3]))
    epochs = torch.cat([leg.labels for leg in legs]).view(3, 21)
    assert [size for leg in legs for size in leg.sizes] == [8, 8, 5] * 3
    assert epochs.sort().values.tolist() == [list(range(21))] * 3
    assert len(epochs.unique(dim=0)) == 3


@every_arch
def test_a_fit_equals_a_plain_pyg_loop(arch, device):
    data, plan, losses, hits = task(), recipe(arch), [], []
    stock = StockClassifier.like(GraphClassifier(arch, samples.FEATURES, 16, 3, seed=data.seed))
    adam = torch.optim.Adam(stock.parameters(), plan.lr, weight_decay=plan.weight_decay)
    for leg in Feed([Task(data.graphs, torch.arange(21), data.seed)], 8, [3]):
        for index in leg.labels.split(leg.sizes):
            batch = to_pyg(data.graphs[index])
            logits = stock(batch.x, batch.edge_index, batch.batch)
            losses.append(F.cross_entropy(logits, data.labels[index], reduction="none"))
            hits.append(logits.argmax(1) == data.labels[index])
            adam.zero_grad()
            losses[-1].mean().backward()
            adam.step()
    curves = (torch.cat(values).detach().float().view(3, 21).mean(1) for values in (losses, hits))
    assert_close(outcome(plan.fit(task(device=device), 3)), (dict(stock.state_dict()), *curves), **CLOSE)


@every_arch
def test_stacked_fits_equal_single_ones(arch, device):
    tasks = [task(count, seed, device) for seed, count in enumerate([9, 30, 1, 16])]
    for own, stacked in zip(tasks, recipe(arch).fit_many(tasks, 3), strict=True):
        assert_close(outcome(stacked), outcome(recipe(arch).fit(own, 3)), **CLOSE)


def test_a_kept_model_equals_a_shorter_fit():
    kept = recipe(epochs=5).fit(task(), 3, keep=[2]).earlier[2]
    assert_close(kept.pyg_state_dict(), recipe(epochs=2).fit(task(), 3).model.pyg_state_dict(), atol=0, rtol=0)


def test_the_seed_alone_decides_a_fit_with_dropout(device):
    data, fits = task(device=device), []
    for outside, seed in enumerate([0, 0, 1]):
        torch.manual_seed(outside)
        fits.append(recipe(dropout=0.5).fit(Task(data.graphs, data.labels, seed), 3))
    assert_close(outcome(fits[0]), outcome(fits[1]), **CLOSE if device.type == "cuda" else {"atol": 0, "rtol": 0})
    assert not torch.equal(fits[0].loss, fits[2].loss)
    assert not torch.equal(fits[0].loss, recipe().fit(data, 3).loss)
    assert not fits[0].model.training


@pytest.mark.parametrize("flushing", [False, True])
def test_global_state_is_left_as_found(flushing, device):
    def state():
        return torch.get_rng_state().tolist(), torch.get_num_threads(), bool(torch.tensor(1e-40) * 2 == 0)

    data, threads = task(device=device), torch.get_num_threads()
    torch.set_num_threads(2)
    torch.set_flush_denormal(flushing)
    try:
        before = state()
        recipe(dropout=0.5).fit(data, 3).model.predict(data.graphs)
        assert state() == before
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


def test_divergence_is_reported(device):
    with pytest.raises(InputError, match="diverged"):
        recipe(lr=1e20).fit(task(device=device), 3)


def test_the_grid_prefers_accuracy_and_then_the_smallest_recipe():
    data, grid, base = task(200), Grid(hidden=[32, 16], epochs=[40, 1], held_out=0.3), recipe(batch_size=32)
    assert grid.best(base, data, 3).epochs == 40
    one_class = Task(data.graphs, torch.zeros_like(data.labels), 0)
    assert grid.best(base, one_class, 1) == recipe(batch_size=32, hidden=16, epochs=1)

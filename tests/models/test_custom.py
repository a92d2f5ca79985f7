import copy
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from tests import samples
from tests.models.own_modules import AfterVectors, Changed, Molecular, NoMessages, Plain, Pooling, Weighted
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, to_pyg
from xsteal.graphs.subgraphs import induced
from xsteal.models import wrap_module
from xsteal.randomness import Stream

EXPLAINERS = {"gnn": ["steps=3"], "gnn_edge": ["steps=3"], "pg": ["epochs=1"], "cam": [], "saliency": []}
GRAPHS, MOLECULES = samples.random_graphs(12), samples.molecules(12)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def run(module, graphs):
    return copy.deepcopy(module).eval()(graphs.x, graphs.edge_index, graphs.batch).detach()


def explain(name, model, graphs):
    explainer = samples.shipped("explainer", name, *EXPLAINERS[name])
    explainer.check(model)
    explainer = explainer.with_weights(explainer.learn(model, graphs, Stream(0)))
    return explainer.explain(model, graphs, model.predict(graphs), torch.arange(len(graphs), device=graphs.device))


def wrapped(module, graphs=GRAPHS, output=None):
    return wrap_module(module, graphs, None, graphs.edge_attr is not None, output)


@samples.cpu_and_cuda
def test_it_answers_as_the_module_does_in_evaluation_mode(where):
    module, graphs = Plain(), samples.awkward_graphs()
    model = wrapped(module, GRAPHS.to(where)).train()
    assert (model.num_classes, model.num_features) == (3, samples.FEATURES)
    assert_close(model.logits(graphs.to(where)).cpu(), run(module, graphs))


def test_one_logit_gives_two_classes_in_batches_of_any_size():
    module, batch = Molecular(), to_pyg(MOLECULES)
    batch.x = batch.x.long()
    model, expected = wrapped(module, MOLECULES, "logits"), module(batch).detach()
    assert_close(model.logits(MOLECULES).softmax(1)[:, 1], expected.sigmoid())
    assert_close(torch.cat([model(one) for one in MOLECULES.split([1, 0, 11])]), model(MOLECULES))


@pytest.mark.parametrize(
    ("outputs", "change", "declared"),
    [
        (3, lambda z: z.softmax(1), None),
        (3, lambda z: z.log_softmax(1), None),
        (1, torch.sigmoid, "probabilities"),
        (1, F.logsigmoid, "log_probabilities"),
    ],
)
def test_probabilities_give_what_their_logits_would(outputs, change, declared):
    module = Changed(lambda z: z, outputs)
    module.head.bias.data -= run(module, GRAPHS).mean(0)
    logits = wrapped(module)
    module.change = change
    model = wrapped(module, output=declared)
    assert_close(model(GRAPHS).log_softmax(1), logits(GRAPHS).log_softmax(1))
    assert len(model.predict(GRAPHS).unique()) > 1
    if declared:
        with pytest.raises(InputError, match=f"victim.output={declared} if"):
            wrapped(module)


def test_a_module_that_cannot_read_integers_gets_floats():
    module = Weighted(inputs=2).eval()
    expected = module(MOLECULES.x, MOLECULES.edge_index, MOLECULES.edge_attr.float(), MOLECULES.batch)
    assert_close(wrapped(module, MOLECULES)(MOLECULES), expected)


def test_cam_and_saliency_are_those_of_the_module():
    module = Plain().eval()
    model, x = wrapped(module), GRAPHS.x.requires_grad_()
    top, labels = module(x, GRAPHS.edge_index, GRAPHS.batch).max(1)
    assert_close(model.node_scores(GRAPHS), module.last @ module.head.weight.T)
    assert_close(model.embed(GRAPHS).relu(), module.last)
    assert_close(model.input_gradient(GRAPHS, labels), torch.autograd.grad(top.sum(), x)[0])


@pytest.mark.parametrize("read", ["embedding", "one_hot", "cast"])
def test_integer_features_are_masked_and_differentiated_as_vectors(read):
    module = Molecular(read)
    model, x = wrapped(module, MOLECULES, "logits"), module.vectors(MOLECULES.x.long()).detach().requires_grad_()
    mask, rest = torch.rand(MOLECULES.num_nodes), (MOLECULES.edge_index, MOLECULES.edge_attr, MOLECULES.batch)
    assert_close(model(MOLECULES, node_mask=mask)[:, 1] * 2, module.rest(x * mask[:, None], *rest))
    gradient = model.input_gradient(MOLECULES, torch.ones(12, dtype=torch.long))
    assert_close(gradient[:, :8] * 2, torch.autograd.grad(module.rest(x, *rest).sum(), x)[0])


@pytest.mark.parametrize(("name", "kind"), [("gnn", "node"), ("gnn_edge", "edge")])
def test_batched_gnnexplainer_equals_pygs_on_single_graphs(name, kind):
    module, graphs = Molecular(), MOLECULES[MOLECULES.edge_counts > 1][:3]
    vectors = replace(graphs, features=module.vectors(graphs.features.long()).detach())
    expected, start = samples.pyg_masks(AfterVectors(module), vectors, kind, 15, mode="binary_classification")
    model = wrapped(module, MOLECULES, "logits")  # after PyG's explainer has had its way with the module
    scores = samples.shipped("explainer", name, "steps=15").scores(model, graphs, model.predict(graphs), start)
    assert_close(scores.sigmoid(), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", EXPLAINERS)
@pytest.mark.parametrize("make", [Plain, Pooling, Molecular])
def test_every_explainer_serves_it_and_leaves_the_module_alone(name, make):
    module, graphs = make(), MOLECULES if make is Molecular else GraphBatch.cat([GRAPHS, samples.awkward_graphs()])
    if make is Plain:
        module(graphs.x, graphs.edge_index, graphs.batch).sum().backward()

    def state():
        flags = [(it.training, len(it._forward_hooks), getattr(it, "explain", None)) for it in module.modules()]
        weights = [(it.requires_grad, it.grad is None) for it in module.parameters()]
        return flags, weights, [value.tolist() for value in module.state_dict().values()]

    before, model = state(), wrapped(module, graphs, "logits").frozen()
    assert 0.2 < explain(name, model, graphs).nodes.float().mean() < 0.9
    one_node = induced(graphs[:1], torch.arange(graphs.node_counts[0]) == 0)
    assert explain(name, model, one_node).nodes.tolist() == [name not in ("gnn_edge", "pg")]
    assert state() == before


def test_explainers_that_need_messages_refuse_a_module_without_them():
    model = wrapped(NoMessages())
    for name in ("gnn_edge", "pg", "cam"):
        with pytest.raises(InputError, match=r"cannot explain this victim.*MessagePassing"):
            explain(name, model, GRAPHS)
    assert explain("saliency", model, GRAPHS).nodes.any()


def test_threads_take_turns_in_the_module():
    inside, most = [], []

    def linger(logits):
        inside.append(logits)
        time.sleep(0.002)
        most.append(len(inside))
        return inside.pop()

    model, masks = wrapped(Changed(linger)), torch.rand(6, GRAPHS.num_edges)
    with ThreadPoolExecutor(3) as pool:
        got = list(pool.map(lambda mask: model(GRAPHS, edge_mask=mask), masks))
    assert max(most) == 1
    assert_close(got, [model(GRAPHS, edge_mask=mask) for mask in masks])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda z: F.dropout(z), "differently each time"),
        (lambda z: z - z.mean(0), "depends on the other graphs"),
        (lambda z: z * torch.nan, "NaN or infinite outputs for 12 of 12"),
        (lambda z: z.mean(0), r"shape \(3,\) for 12 graphs"),
        (lambda z: z.argmax(1), "int64 tensor"),
        (lambda z: (z, z), "returns a tuple"),
        (lambda z: z @ z, r"RuntimeError: mat1.*test_custom.py, line \d+.*float32 x of shape"),
    ],
)
def test_a_faulty_module_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        wrapped(Changed(change))


def test_all_problems_come_in_one_error():
    with pytest.raises(InputError, match=r"differently(.|\n)*3 classes apart, and the data has 2(.|\n)*output=logits"):
        wrap_module(Changed(lambda z: F.dropout(z) - 1), GRAPHS, 2, False, "probabilities")


def test_a_module_must_cope_with_what_edits_leave_and_need_nothing_unknown():
    class Fragile(Plain):
        def forward(self, x, edge_index, batch):
            return super().forward(x / edge_index[0].bincount(minlength=len(x))[:, None], edge_index, batch)

    class Needy(Plain):
        def forward(self, x, edge_index, pos):
            return pos

    with pytest.raises(InputError, match="NaN or infinite outputs for graphs with no edges"):
        wrapped(Fragile(), samples.awkward_graphs()[4:5])
    with pytest.raises(InputError, match=r"takes \(x, edge_index, pos\)"):
        wrapped(Needy())

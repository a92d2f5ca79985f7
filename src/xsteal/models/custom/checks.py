"""Trying a user's module on sample graphs, before anything relies on it."""

from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor, nn

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.subgraphs import induced
from xsteal.models.custom.classifier import CustomClassifier
from xsteal.models.custom.harness import Harness
from xsteal.models.custom.outputs import Output, meaning_of
from xsteal.models.custom.problems import Unfit
from xsteal.randomness import Stream
from xsteal.threads import single_threaded

_GRAPHS, _NODES = 256, 8192  # The sample has at most so many.
_EXAMPLES = 8  # of its graphs are also tried alone, and kept


def wrap_module(
    module: nn.Module,
    graphs: GraphBatch,
    num_classes: int | None,
    integer_features: bool,
    output: Output | None = None,
) -> CustomClassifier:
    """A copy of `module` as a Classifier on the device of `graphs`, or an InputError that lists all that is wrong.

    `num_classes` is None for graphs without labels. With `integer_features`, the module gets `x` as int64 if it can.
    Unless `output` is given, it is told from the module's outputs.
    """
    if not isinstance(module, nn.Module):
        raise Unfit([f"It is a {type(module).__name__}, and must be a torch.nn.Module."])
    if not len(graphs):
        raise Unfit(["There are no graphs to try it on."])
    sample = _sample(graphs)
    with torch.no_grad(), single_threaded(), torch.random.fork_rng([graphs.device] if graphs.rows.is_cuda else []):
        try:
            harness = Harness(module, sample[:_EXAMPLES], integer_features)
        except InputError as error:
            raise Unfit([str(error)]) from error
        try:
            outputs = harness.first_pass(sample)
        except InputError as error:
            raise Unfit([f"{error} It was given {_inputs(sample, integer_features)}."]) from error
        classes = max(outputs.shape[1], 2)
        problems = [*_about_values(harness, sample, outputs), *_about_other_graphs(harness, sample, outputs)]
        if num_classes not in (None, classes):
            problems.append(f"It tells {classes} classes apart, and the data has {num_classes}.")
        try:
            output = output if outputs.isnan().any() else meaning_of(outputs, output)
        except InputError as error:
            problems.append(str(error))
        if problems or output is None:
            raise Unfit(problems)
        harness.spare_pooled_layers()
    return CustomClassifier(harness, output, classes)


def _sample(graphs: GraphBatch) -> GraphBatch:
    """Graphs from all over the data set, which may be sorted by class."""
    count = min(len(graphs), _GRAPHS)
    index = torch.arange(count, device=graphs.device) * len(graphs) // count
    index = index[Stream(0).permutation(count, graphs.device)]
    return graphs[index[: ragged.fitting(graphs.node_counts[index], _NODES)]]


def _inputs(graphs: GraphBatch, integer_features: bool) -> str:
    attributes = graphs.edge_attr
    edges = "no edge_attr" if attributes is None else f"{attributes.dtype} edge_attr of shape {tuple(attributes.shape)}"
    kind = torch.int64 if integer_features else torch.float32
    return f"{kind} x of shape {(graphs.num_nodes, graphs.num_features)} and {edges}"


def _about_values(harness: Harness, sample: GraphBatch, outputs: Tensor) -> Iterator[str]:
    if harness.integer_features and not torch.equal(sample.x, sample.x.round()):
        yield "It is to read integer features, but the node features have fractions."
    if broken := int(_broken(outputs).sum()):
        yield f"It gives NaN or infinite outputs for {broken} of {len(sample)} graphs."


def _about_other_graphs(harness: Harness, sample: GraphBatch, outputs: Tensor) -> Iterator[str]:
    """The same graphs again, each of them alone, and what an attack's edits may leave of them."""
    few = harness.examples
    no_attributes = None if few.edge_attr is None else few.edge_attr[:0]
    bare = replace(few, edges=few.edges[:0], edge_counts=torch.zeros_like(few.edge_counts), edge_attr=no_attributes)
    try:
        if _differ(harness.forward(sample), outputs):
            yield (
                "It answers the same graphs differently each time, though in evaluation mode. "
                "If it calls F.dropout, pass training=self.training."
            )
        elif _differ(torch.cat([harness.forward(one) for one in few.split([1] * len(few))]), outputs[: len(few)]):
            yield (
                "Its answer for a graph depends on the other graphs in the batch. "
                "Give its pooling and normalisation layers `batch`, and let batch norm track running statistics."
            )
    except InputError as error:
        yield f"On a batch of another size, {error}"
    for name, graphs in {"no edges": bare, "one node": induced(bare, ragged.positions(few.node_counts) == 0)}.items():
        try:
            if _broken(harness.forward(graphs)).any() and not _broken(outputs).any():
                yield f"It gives NaN or infinite outputs for graphs with {name}, which an attack may send."
        except InputError as error:
            yield f"On graphs with {name}, which an attack may send, {error}"


def _broken(outputs: Tensor) -> Tensor:
    """[G]. Among several outputs, −inf is the logarithm of a probability of 0."""
    return ~outputs.amax(1).isfinite()


def _differ(first: Tensor, second: Tensor) -> bool:
    """By more than rounding."""
    tolerance = 1e-4 * second.nan_to_num(0, 0, 0).abs().max().item() + 1e-6
    return first.shape != second.shape or not torch.allclose(first, second, rtol=0, atol=tolerance, equal_nan=True)

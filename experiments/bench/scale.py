"""How time and memory grow with ten times the graphs and ten times the nodes, and two runs at the far end."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from experiments.bench.commands import timed
from experiments.bench.measure import Work, peak_megabytes, seconds_each
from experiments.bench.options import parser_with_paths
from experiments.bench.workloads import digits
from xsteal.data import Dataset, Source
from xsteal.graphs import GraphBatch, pack
from xsteal.models import GraphClassifier
from xsteal.pipeline.compose import experiment
from xsteal.randomness import Stream
from xsteal.service import BlackBox
from xsteal.training import Task


class ManyDigits(Source):
    """The 10,000 digit graphs, seven times over: as many as MNIST has. Good for timing, not for fidelity."""

    def load(self, root: Path) -> Dataset:
        once, index = digits(root / "MNIST_digits", 10_000), torch.arange(70_000) % 10_000
        graphs = once.graphs[index]
        spread = GraphBatch(
            graphs.x, torch.arange(graphs.num_nodes), graphs.edges, graphs.node_counts, graphs.edge_counts
        )
        return Dataset(spread, once.labels[index], once.num_classes)


def random_trees(count: int, nodes: int) -> GraphBatch:
    generator, child = torch.Generator().manual_seed(0), torch.arange(1, nodes).expand(count, -1)
    parent = (torch.rand(child.shape, generator=generator) * child).long()
    edges = (torch.stack([child, parent]) + nodes * torch.arange(count)[:, None]).flatten(1)
    kinds = torch.randint(8, (count * nodes,), generator=generator)
    return pack(torch.eye(8), torch.cat([edges, edges.flip(0)], dim=1), torch.full((count,), nodes), rows=kinds)


def growth() -> None:
    settings, victim = experiment("surrogate.epochs=20"), GraphClassifier("gcn", 8, 64, 2).frozen()
    print("stage          graphs  nodes  seconds  µs a node    MB")
    for count, nodes in ((200, 30), (2000, 30), (200, 300)):
        graphs, labels = random_trees(count, nodes), torch.arange(count) % 2
        oracle = BlackBox(victim, settings.method.explainer, None, Stream(0))
        stages = {
            "predict": partial(oracle.predict, graphs),
            "explain": partial(oracle.explain, graphs),
            "fit": partial(settings.surrogate.fit, Task(graphs, labels, 0), 2),
        }
        for name, run in stages.items():
            (seconds,), megabytes = seconds_each(Work(run, 1), rounds=2), peak_megabytes(Work(run, 1), "cpu")
            print(f"{name:14}{count:7}{nodes:7}{seconds:9.3f}{1e6 * seconds / graphs.num_nodes:11.2f}{megabytes:6.0f}")


def search_one(nodes: int, cap: int) -> None:
    settings, graph = experiment("attack=boundary_phase2"), random_trees(1, nodes)
    oracle, found = BlackBox(GraphClassifier("gcn", 8, 64, 2), settings.method.explainer, cap, Stream(0)), []
    work = Work(lambda: found.append(settings.method.attack.run(oracle, graph, 2, Stream(0))), 1)
    (seconds,) = seconds_each(Work(lambda: found.append(peak_megabytes(work, "cpu")), 1), rounds=1)
    print(f"Phase 2 on {nodes:5} nodes, cap {cap:6}: {oracle.spent:6} queries, {seconds:5.1f} s, {found[1]:4.0f} MB")


def main() -> None:
    options = parser_with_paths(__doc__).parse_args()
    growth()
    for nodes, cap in ((100, 20_000), (1000, 2000), (1000, 20_000), (5000, 100)):
        search_one(nodes, cap)
    with TemporaryDirectory() as folder:
        (Path(folder) / "experiments").symlink_to(Path(__file__).parents[1])
        (Path(folder) / "dataset").mkdir()
        source = "_target_: experiments.bench.scale.ManyDigits\nname: digits\nsplit_seed: 42\n"
        (Path(folder) / "dataset/digits.yaml").write_text(source)
        few_epochs = "victim.hidden=128", "victim.epochs=3", "surrogate.epochs=3", "budget.samples=0.05"
        timed(
            "70,000 graphs of 75 nodes",
            folder,
            "--config-dir=.",
            "dataset=digits",
            f"paths.data='{options.data}'",
            *few_epochs,
        )
        print((Path(folder) / "log").read_text())


if __name__ == "__main__":
    main()

"""The graphs and victims that stages are timed on."""

import gzip
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from xsteal.data import Dataset
from xsteal.graphs import GraphBatch, pack
from xsteal.models import GraphClassifier
from xsteal.pipeline.compose import experiment
from xsteal.pipeline.experiment import Experiment
from xsteal.pipeline.stages import split_for
from xsteal.pipeline.store import Store
from xsteal.pipeline.targets import Local
from xsteal.randomness import Stream

DATASETS = ("aids", "tox21", "nci1", "synthie", "digits")
ARCHS = ("gcn", "gat", "sage", "gin")


@dataclass(frozen=True)
class Workload:
    settings: Experiment  # The shipped recipes, with Table 5's width.
    graphs: GraphBatch  # a random sample of the data set
    labels: torch.Tensor
    victim: GraphClassifier


def workload(name: str, arch: str, data: Path, victims: Path | None, device: str) -> Workload:
    """The victim is the one that a run would attack: ready if `victims` has it, else trained once and stored."""
    chosen = ["victim.hidden=128", "victim.epochs=30"] if name == "digits" else [f"dataset={name}"]
    ready = [f"paths.victims='{victims}'"] if victims else []
    settings = experiment(*chosen, f"victim={arch}", f"paths.data='{data}'", *ready, f"device={device}")
    if name == "digits":  # 128 is the width of Table 5's MNIST victims.
        settings = replace(settings, dataset=digits(data / "MNIST_digits", 1000, device))
    store = Store(Path(settings.config.paths.cache), settings.device)
    victim = Local(settings, store, split_for(settings, store)).model
    sample = Stream(0).permutation(len(settings.dataset.graphs), settings.device)[:400]
    return Workload(settings, settings.dataset.graphs[sample].compact(), settings.dataset.labels[sample], victim)


def digits(folder: Path, count: int, device: str = "cpu", nodes: int = 75, neighbours: int = 8) -> Dataset:
    """Graphs shaped like MNIST's superpixels: an image's brightest pixels, each with edges from its nearest ones."""

    def read(name: str, header: int) -> torch.Tensor:
        return torch.tensor(np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header))

    brightness, pixel = read("t10k-images-idx3-ubyte.gz", 16).view(-1, 784)[:count].topk(nodes)
    place = torch.stack([pixel // 28, pixel % 28], dim=2) / 27
    source = torch.cdist(place, place).topk(neighbours + 1, largest=False).indices[..., 1:]
    source = (source + nodes * torch.arange(count)[:, None, None]).flatten()
    edge_index = torch.stack([source, torch.arange(count * nodes).repeat_interleave(neighbours)])
    x = torch.cat([brightness[..., None] / 255, place], dim=2).flatten(0, 1)
    labels = read("t10k-labels-idx1-ubyte.gz", 8)[:count].long()
    return Dataset(pack(x, edge_index, torch.full((count,), nodes)).to(device), labels.to(device), num_classes=10)

"""What a finished run leaves in its folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import torch

from xsteal import record
from xsteal.evaluation import margins
from xsteal.models import save_model
from xsteal.pipeline.experiment import Experiment
from xsteal.pipeline.run import Outcome
from xsteal.record import Record
from xsteal.report.pairs import draw_pairs


def record_of(experiment: Experiment, outcome: Outcome, identity: Record) -> Record:
    """What the run found out about its data, victim and explainer counts for more than what they were called."""
    own_name = {"dataset": experiment.source.name} if identity["dataset"] in ("smiles", "custom") else {}
    return record.new_record("ok", identity | own_name | outcome.figures)


def write_outputs(folder: Path, result: Record, outcome: Outcome) -> None:
    """An earlier run's files stay until all new ones are written, and the files beside a record are always its own."""
    with TemporaryDirectory(prefix=".writing-", dir=folder) as temporary:
        _write(Path(temporary), result, outcome)
        for name in (record.RESULT, record.VICTIM, record.SURROGATE, record.TRAJECTORY, record.PICTURE):
            (folder / name).unlink(missing_ok=True)
        for path in sorted(Path(temporary).iterdir(), key=lambda path: path.name == record.RESULT):
            path.replace(folder / path.name)


def _write(folder: Path, result: Record, outcome: Outcome) -> None:
    if outcome.target.model is not None:
        save_model(folder / record.VICTIM, outcome.target.model, outcome.split)
    if outcome.surrogate is not None:
        save_model(folder / record.SURROGATE, outcome.surrogate.model, outcome.split)
    if outcome.trajectory:
        pd.DataFrame(outcome.trajectory).to_csv(folder / record.TRAJECTORY, index=False)
    _training_table(outcome).to_csv(folder / record.TRAINING, index=False)
    _labelled_table(outcome).to_csv(folder / record.LABELLED_TABLE, index=False)
    torch.save(_labelled_graphs(outcome), folder / record.LABELLED_GRAPHS)
    if picture := draw_pairs(folder):
        picture.savefig(folder / record.PICTURE, dpi=110)
    record.write_json(folder / record.RESULT, result)


def _training_table(outcome: Outcome) -> pd.DataFrame:
    rows = [
        (name, epoch, loss, accuracy)
        for name, fitted in (("victim", outcome.target), ("surrogate", outcome.surrogate))
        if fitted is not None and fitted.curves
        for epoch, (loss, accuracy) in enumerate(
            zip(fitted.curves["loss"].tolist(), fitted.curves["accuracy"].tolist(), strict=True), start=1
        )
    ]
    return pd.DataFrame(rows, columns=["model", "epoch", "loss", "accuracy"]).round(6)


def _labelled_table(outcome: Outcome) -> pd.DataFrame:
    labelled = outcome.labelled
    columns = {"label": labelled.labels, "origin": outcome.split.shadow[labelled.origin]}
    columns |= {name: getattr(labelled, name) for name in ("phase", "distance", "inherited", "queries")}
    columns["nodes"] = labelled.graphs.node_counts
    for name, fitted in (("victim", outcome.target), ("surrogate", outcome.surrogate)):
        if fitted is not None and fitted.model is not None:
            columns[f"{name}_margin"] = margins(fitted.model, labelled.graphs, labelled.labels)
    return pd.DataFrame({name: column.cpu().numpy() for name, column in columns.items()})


def _labelled_graphs(outcome: Outcome) -> dict[str, torch.Tensor]:
    labelled, graphs = outcome.labelled, outcome.labelled.graphs
    tensors = {"x": graphs.x, "edge_index": graphs.edge_index, "batch": graphs.batch, "y": labelled.labels}
    tensors |= {"node_mask": labelled.masks.nodes, "edge_mask": labelled.masks.edges}
    tensors |= {} if graphs.edge_attr is None else {"edge_attr": graphs.edge_attr}
    return {name: tensor.cpu().clone() for name, tensor in tensors.items()}

"""Made-up sweep folders."""

import json

from xsteal import record
from xsteal.report.runs import load_runs

_USUAL = {
    "dataset": "aids",
    "victim": "gcn",
    "explainer": "gnn",
    "attack": "boundary",
    "seed": 0,
    "surrogate": "paper",
    "defense": "none",
    "uses_explanations": True,
    "fidelity": 0.9,
    "queries": 1000,
    "victim_digest": "aaa",
    "victim_source": "loaded",
    "victim_accuracy": 0.8,
    "n_train": 280,
    "n_wanted": 280,
    "config.surrogate.epochs": 500,
    "config.paths.victims": "/home/me/victims",
}
SHADOW = {"attack": "shadow", "uses_explanations": False}


def seeds(*fidelities, **fields):
    return [{"seed": seed, "fidelity": fidelity} | fields for seed, fidelity in enumerate(fidelities)]


def write_sweep(folder, jobs, preset=None):
    """A job is the fields in which its record differs from the usual, and perhaps a `status` and a `reach`."""
    plan = {}
    for number, job in enumerate(jobs):
        fields, name = _USUAL | job, f"job{number}"
        plan[name] = {key: str(fields[key]) for key in ("dataset", "victim", "explainer", "attack", "seed")}
        plan[name] |= {key[7:]: json.dumps(value) for key, value in job.items() if key.startswith("config.")}
        plan[name] |= {"experiment": preset} if preset else {}
        status, reach = fields.pop("status", "ok"), fields.pop("reach", 0.02)
        if status == "failed":
            known = (*plan[name], "surrogate", "defense", "error")
            fields = {key: value for key, value in fields.items() if key in known or key.startswith("config.")}
        elif fields["fidelity"] is not None:
            fields |= {"fidelity_low": fields["fidelity"] - reach, "fidelity_high": fields["fidelity"] + reach}
        (folder / name).mkdir(parents=True)
        if status != "missing":
            record.write_json(folder / name / record.RESULT, record.new_record(status, fields))
    record.write_json(folder / record.PLAN, plan)
    return folder


def runs_of(folder, jobs, preset=None):
    return load_runs([write_sweep(folder, jobs, preset)])


def tables_of(sections):
    """Each table's rows by its name, an entry being its lines joined by bars."""
    return {
        table.name: [["|".join(entry.lines) for entry in row] for row in table.rows]
        for section in sections
        for table in section.tables
    }

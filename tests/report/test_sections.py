import pandas as pd

from tests.report.sweeps import SHADOW, runs_of, seeds, tables_of, write_sweep
from xsteal import record
from xsteal.report.runs import load_runs
from xsteal.report.sections import build, margins


def test_each_table_takes_its_own_presets_runs_whatever_their_folder(tmp_path):
    folders = [
        write_sweep(tmp_path / "renamed", seeds(0.8, 0.9), "table1"),
        write_sweep(tmp_path / "table1", seeds(0.5)),
        write_sweep(tmp_path / "a", [{"attack": "egsteal_bb", "inherited_agreement": 0.95}], "table11"),
    ]
    tables = tables_of(build(load_runs(folders)))
    assert tables["table1"] == [["AIDS|GCN", "85.0 ± 7.1|paper 91.1|1k queries"]]
    assert tables["fidelity"] == [["AIDS|GCN", "50.0|1k queries"]]
    assert tables["table11"] == [["AIDS|GCN", "95.0|paper 99.8"]]
    assert tables["table6"] == [["AIDS|GCN", "280|paper 280", "280"]]


def test_a_departure_from_the_papers_settings_is_flagged(tmp_path):
    sections = build(runs_of(tmp_path, [{"config.surrogate.epochs": 30, "victim_source": "trained"}], "table1"))
    table = sections[1].tables[0]
    assert "paper 91.1†" in table.rows[0][1].lines
    assert "a newly trained victim, surrogate.epochs=30" in table.notes[-1]


def test_table3_counts_boundary_graphs_before_any_cut(tmp_path):
    job = SHADOW | {"attack": "boundary_all_flips", "n_shadow": 400, "boundary_graphs": 100, "pairs_phase1": 7}
    (row,) = tables_of(build(runs_of(tmp_path, [job], "table2")))["table3"]
    assert row[1:] == ["400|paper 400", "100|paper 127", "300|paper 273", "25.0|paper 31.8"]


def test_a_sweep_in_which_nothing_finished_says_so(tmp_path):
    jobs = [{"status": "failed", "error": "Out of memory."}, {"status": "missing", "seed": 1}]
    tables = tables_of(build(runs_of(tmp_path, jobs, "table1")))
    assert tables["table1"] == [["AIDS|GCN", "–|paper 91.1|1 failed, 1 missing"]]
    assert tables["unfinished"][0][1] == "Out of memory."


def test_both_graphs_of_a_pair_count_at_its_distance(tmp_path):
    runs = runs_of(tmp_path, [{"pairs_phase1": 1, "pairs_phase2": 1}, SHADOW])
    rows = {"job0": [(1, 0, 0.1), (1, 1, 0.3), (2, 0, 1.0), (2, 6, 2.0)], "job1": [(0, 0, 5.0)]}
    for job, graphs in rows.items():
        table = pd.DataFrame(graphs, columns=["phase", "distance", "victim_margin"]).assign(surrogate_margin=0.0)
        table.to_csv(tmp_path / job / record.LABELLED_TABLE)
    (row,) = tables_of(margins.sections(runs))["margins_victim"]
    assert row[1:] == ["5.00|n = 1", "0.65|n = 4", "0.20|n = 2", "–", "1.50|n = 2", "–"]

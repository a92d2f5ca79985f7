import math

import numpy as np
import pandas as pd
import pytest

from tests.report.sweeps import tables_of, write_sweep
from xsteal import record
from xsteal.report.growth import Curve, log_cost_ratio
from xsteal.report.runs import load_runs
from xsteal.report.sections import audit, leakage
from xsteal.report.writing import write_report

QUERIES = [100, 1000, 10_000]
USUAL = {"attack": "active", "queries": 10_000, "refusals": 0, "explanations": 1300}
USUAL |= {"n_test": 400, "n_test_rarest": 100, "victim_classes": 2}


def runs_with_curves(folder, preset, *jobs):
    """A job is its curve, and the fields in which it differs from the usual."""
    ends = [USUAL | dict.fromkeys(["fidelity", "fidelity_all"], curve[-1]) | fields for curve, fields in jobs]
    write_sweep(folder, ends, preset)
    for number, (curve, _) in enumerate(jobs):
        table = pd.DataFrame({"n_train": QUERIES, "queries": QUERIES, "fidelity": curve, "fidelity_all": curve})
        table.to_csv(folder / f"job{number}" / record.TRAJECTORY, index=False)
    return load_runs([folder])


def verdict_on(folder, *jobs):
    (section,) = audit.sections(runs_with_curves(folder, "audit", *jobs))
    return section.lead, tables_of([section])


def test_a_lucky_point_does_not_count_as_reaching_a_level(tmp_path):
    curve = Curve.of(runs_with_curves(tmp_path, None, ([0.91, 0.79, 0.95], {})))
    assert curve.queries_for(0.9) == pytest.approx(math.sqrt(1000 * 10_000))
    assert curve.queries_for(0.8) == pytest.approx(100)
    assert curve.queries_for(0.96) is None


def test_a_curve_shifted_to_half_the_queries_saves_half():
    queries, fidelity = np.array(QUERIES), np.array([0.6, 0.9, 0.97])
    assert log_cost_ratio(Curve(queries / 2, fidelity), Curve(queries, fidelity)) == pytest.approx(math.log(0.5))
    assert log_cost_ratio(Curve(queries, np.ones(3)), Curve(queries, fidelity)) is None


def test_the_verdict_takes_the_strongest_attack_and_prices_each_defence(tmp_path):
    attacks = ("active", "boundary", "active_noexp")
    lead, tables = verdict_on(
        tmp_path,
        ([0.8, 0.95, 0.99], {"explanations": 10_000}),
        ([0.5, 0.6, 0.7], {"attack": "boundary"}),
        ([0.7, 0.8, 0.9], {"attack": "active_noexp", "uses_explanations": False}),
        ([0.5, 0.5, 0.6], {"defense": "plausibility"}),
        ([0.8, 0.95, 0.98], {"defense": "plausibility", "attack": "active_plausible"}),
        ([0.5, 0.5, 0.6], {"defense": "label_noise"}),
        *(([0.7, 0.8, 0.85], {"defense": "prada", "honest_refused": 0.03, "attack": it}) for it in attacks),
        *(([0.6, 0.8, 0.98], {"defense": "mask_noise", "attack": it}) for it in attacks),
    )
    assert "90% fidelity takes about 460 queries. A copy with 95% fidelity takes about 1,000 queries." in lead
    assert "Explanations add 9.0 points" in lead
    assert "prada holds the copy to 85.0%, and refuses 3.0% of honest queries" in lead
    assert "mask_noise may slow the attack" in lead
    assert "no clear gain from plausibility." in lead
    assert "Not every attack has finished against label_noise" in lead
    assert lead.endswith("may copy more.")
    assert tables["verdict_defenses"][-1][:4] == ["prada", "helps", "not reached", "not reached"]


@pytest.mark.parametrize(
    ("curve", "fields", "words"),
    [
        ([0.6, 0.7, 0.8], {}, "90% fidelity is not reached. 95% fidelity is not reached."),
        ([0.6, 0.7, 0.89], {}, "90% fidelity is not reached, though that is within"),
        ([0.99, 0.99, 0.99], {}, "takes at most 100 queries"),
        ([0.6, 0.9, 1.0], {"n_test_rarest": 16, "reach": 0.11}, "For 90% fidelity there are too few graphs to tell"),
        ([0.6, 0.9, 1.0], {"n_test_rarest": 35, "reach": 0.051}, "1,000 queries. For 95% fidelity there are too few"),
        ([0.5, 0.5, 0.6], {"n_test_rarest": 5, "reach": 0.2}, "90% fidelity is not reached."),
        ([None] * 3, {"victim_classes": 1}, "unknown: it gives every test graph one label"),
        ([0.6, 0.7, 0.8], {"fidelity_to": "service"}, "to the service's own answers"),
        ([0.5, 0.5, 0.5], {"warnings": ["One-class surrogate: ..."]}, "the attack failed"),
        ([0.6, 0.7, 0.8], {"status": "failed"}, "1 run failed or did not finish"),
        ([0.6, 0.7, 0.8], {"defense": "prada"}, "No run without a defence"),
    ],
)
def test_the_verdict_claims_no_more_than_the_graphs_show(tmp_path, curve, fields, words):
    assert words in verdict_on(tmp_path, (curve, fields))[0]


def test_a_defence_is_not_said_to_fail_on_too_few_graphs(tmp_path):
    few = {"n_test_rarest": 6, "reach": 0.25}
    lead, _ = verdict_on(tmp_path, ([0.8, 0.9, 0.95], few), ([0.5, 0.6, 0.62], few | {"defense": "prada"}))
    assert "too few graphs to tell what is gained by prada" in lead


def test_an_attacks_other_settings_are_not_averaged_in(tmp_path):
    lead, _ = verdict_on(tmp_path, ([0.8, 0.9, 0.99], {}), ([0.5, 0.6, 0.7], {"config.attack.edits": []}))
    assert "the strongest attack, Active, has a fidelity of 99.0%" in lead


def test_each_swept_explainer_gets_a_verdict_with_the_label_only_run(tmp_path):
    blind = {"attack": "active_noexp", "uses_explanations": False}
    jobs = [([0.8, 0.9, 0.99], {"explainer": name} | fields) for name in ("cam", "pg") for fields in ({}, blind)]
    sections = list(audit.sections(runs_with_curves(tmp_path, "audit", *jobs)))
    assert [section.title.rpartition("=")[2] for section in sections] == ["cam", "pg"]
    assert all("Explanations add nothing" in section.lead for section in sections)


@pytest.mark.parametrize(("midway", "words"), [(0.9, "made use of the explanations"), (0.8, "more than halve")])
def test_masks_that_only_chose_queries_are_not_called_useless(tmp_path, midway, words):
    kept = {"explanations": 6000, "learnt_from": "labels"}
    blind = {"attack": "active_noexp", "uses_explanations": False}
    lead, _ = verdict_on(tmp_path, ([0.8, 0.9, 0.99], kept), ([0.7, midway, 0.98], blind))
    assert words in lead


def test_names_in_a_verdict_stay_text(tmp_path):
    name = r"=<script>$\x"
    jobs = [([0.8, 0.9, 0.99], {"dataset": name}), ([0.5, 0.6, 0.7], {"dataset": name, "defense": name})]
    write_report(runs_with_curves(tmp_path, "audit", *jobs), tmp_path)
    assert "<script>" not in (tmp_path / "report.html").read_text()
    assert r"$\x" not in (tmp_path / "tables/verdict_defenses.tex").read_text()
    assert set(pd.read_csv(tmp_path / "results.csv").dataset) == {f"'{name}"}


def test_leakage_pairs_each_explainer_with_both_controls(tmp_path):
    curves = {"none": [0.6, 0.7, 0.8], "random": [0.6, 0.7, 0.79], "cam": [0.7, 0.8, 0.9]}
    jobs = [
        (np.add(curve, seed / 100), {"explainer": name, "seed": seed, "uses_explanations": name != "none"})
        for name, curve in curves.items()
        for seed in (0, 1)
    ]
    rows = {row[0]: row for row in tables_of(leakage.sections(runs_with_curves(tmp_path, "leakage", *jobs)))["leakage"]}
    assert rows["CAM"][1:5] == ["90.5", "+10.0 ± 0.0", "+11.0 ± 0.0", "+90|+90 to +90"]
    assert rows["CAM"][-1] == "13.0"
    assert rows["none"][2:4] == ["–", "+1.0 ± 0.0"]

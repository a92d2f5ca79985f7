import pytest
import torch
from torch_geometric.utils import from_smiles

from tests.data.sources import HERE, MOLECULES, molecules, source, table
from xsteal.data import sheet
from xsteal.data import table as text_files
from xsteal.errors import InputError
from xsteal.graphs import from_pyg

CLEAN = 'smiles,name,label\nCCO,"éthanol, dry",1\nC,methane,0\nc1ccccc1,benzene,1\n'


def labelled(*labels):
    return "smiles;label\n" + "".join(f"C;{label}\n" for label in labels)


def assert_same(graphs, expected):
    for name in ("x", "edge_index", "edge_attr", "node_counts"):
        torch.testing.assert_close(getattr(graphs, name), getattr(expected, name), rtol=0, atol=0)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,\n\n"),
        CLEAN.replace("smiles", "SMILES ").replace("label", "Label"),
        CLEAN.replace("C,methane", "smiles,name,label\nC,methane"),
        "Our screen; label, as of May,,,,\n\n" + CLEAN,
    ],
)
def test_reads_a_table_however_it_was_saved(tmp_path, text):
    data = table(tmp_path, text)
    assert (data.graphs.node_counts.tolist(), data.labels.tolist(), data.skipped) == ([3, 1, 6], [1, 0, 1], {})


@pytest.mark.parametrize(
    ("labels", "classes", "expected", "names"),
    [
        (["1", "0", "1.0", "0,0"], None, [1, 0, 1, 0], ("0", "1")),
        (["10", "-1", "2"], None, [2, 0, 1], ("-1", "2", "10")),
        (["Yes", "no", "YES"], None, [1, 0, 1], ("no", "Yes")),
        (["active", "inactive"], None, [1, 0], ("inactive", "active")),
        (["Toxic", "safe"], ["toxic", "safe"], [0, 1], ("toxic", "safe")),
        (["no", "yes"], [True, False], [1, 0], ("True", "False")),  # as YAML reads [yes, no]
        (["2", "0"], [0, 1, 2], [2, 0], ("0", "1", "2")),
    ],
)
def test_classes_have_a_foreseeable_order(tmp_path, labels, classes, expected, names):
    data = table(tmp_path, labelled(*labels), classes=classes)
    assert (data.labels.tolist(), data.class_names, data.num_classes) == (expected, names, len(names))


def test_skips_and_reports_rows_without_changing_the_classes(tmp_path, capfd):
    rows = ["CC,", "CC,NaN", "C(,1", "C(C)(C)(C)(C)C,5", ",1", "Total,17", "C" * 5001 + ",1", "CC,1", "C,0"]
    data = table(tmp_path, "smiles,label\n" + "\n".join(rows))
    assert (data.graphs.node_counts.tolist(), data.labels.tolist(), data.num_classes) == ([2, 1], [1, 0], 2)
    assert data.skipped == {"no label": 2, "a bad SMILES": 5}
    assert data.notes[0] == "Skipped: 2 of 9 for no label (line 2, line 3)."
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("", {}, "holds no table"),
        ("smiles,label\n", {}, "no rows"),
        (CLEAN.encode("utf-16"), {}, "UTF-16"),
        (CLEAN, {"path": "absent.csv"}, "absent.csv cannot be read"),
        (CLEAN, {"target": "y"}, "no column 'y'.*'smiles', 'name', 'label'.*dataset.target"),
        (CLEAN.replace("smiles", "structure"), {}, "Set dataset.smiles_column"),
        (CLEAN.replace("name", "label"), {}, "2 columns called 'label'"),
        (CLEAN.replace('"', ""), {}, "line 2 has 4 cells"),
        (CLEAN.replace("methane", '"methane'), {}, "line 3 is no CSV"),
        (CLEAN, {"smiles_column": "name"}, "no usable graph.*3 of 3 for a bad SMILES"),
        (CLEAN, {"elements": ["C", "CL"]}, "dataset.elements has 'CL'"),
        (CLEAN, {"featuriser": "absent.function"}, "dataset.featuriser=absent.function cannot be imported"),
        (CLEAN, {"featuriser": "builtins.len"}, "line 2: .* found a int, not a PyG Data"),
        (CLEAN, {"featuriser": "builtins.abs"}, "no usable graph.*line 2: TypeError"),
        (CLEAN, {"featuriser": f"{HERE}.not_finite"}, "line 2: .* x holds NaN"),
        (CLEAN, {"featuriser": f"{HERE}.with_hydrogens"}, "Set dataset.recompute=false"),
        (labelled(1, "0,25"), {}, "line 3: found the label '0.25', so the target is continuous"),
        (labelled(*range(30)), {}, "30 different labels"),
        (labelled(1, "1.0"), {}, "every label is '1'"),
        (labelled("toxic", "safe"), {}, r"line 2: .*dataset.classes=\['safe','toxic'\]"),
        (labelled(0, 1, 2), {"classes": [0, 1]}, "line 4: found the label '2', which is not in"),
        (labelled(0, 1), {"classes": [0, 1, "1.0"]}, "names a class twice"),
    ],
)
def test_names_the_cause(tmp_path, text, changes, message):
    with pytest.raises(InputError, match=message):
        table(tmp_path, text, **changes)


@pytest.mark.parametrize(("module", "limit"), [(sheet, "MAX_GRAPHS"), (text_files, "MAX_TEXT_BYTES")])
def test_refuses_a_table_over_a_limit(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="limit"):
        table(tmp_path, CLEAN)


def test_elements_have_fixed_columns(tmp_path):
    data = molecules(tmp_path, ["OC[Sn]"], elements=["C", "N", "O"])
    assert torch.equal(data.graphs.x, torch.eye(4)[[2, 0, 3]])
    assert data.graphs.edges.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1]]
    assert (data.labels, data.num_classes, data.integer_features) == (None, None, False)


@pytest.mark.parametrize("changes", [{"features": "pyg"}, {"featuriser": "torch_geometric.utils.from_smiles"}])
def test_pyg_features_equal_pyg(tmp_path, changes):
    beyond_pyg = ["[Mo](F)(F)(F)(F)(F)(F)(F)(F)(F)(F)F", "[Mn+7]", "Cl[Pt@SP1](Cl)(N)N"]
    data = molecules(tmp_path, MOLECULES + beyond_pyg, **changes)
    assert_same(data.graphs, from_pyg(map(from_smiles, MOLECULES)))
    assert list(data.skipped.values()) == [3]
    assert data.integer_features


def test_a_featuriser_may_refuse_molecules_or_add_hydrogens(tmp_path):
    data = molecules(tmp_path, ["CC", "C[Sn]", "O"], featuriser=f"{HERE}.atoms_only")
    assert data.graphs.x.tolist() == [[6, 1, 0, 3], [6, 1, 0, 3], [8, 0, 0, 2]]
    assert "line 3: KeyError: 'Sn'" in data.notes[0]
    assert molecules(tmp_path, ["C"], featuriser=f"{HERE}.with_hydrogens", recompute=False).graphs.num_nodes == 5


def test_the_name_is_the_stem_whatever_it_holds():
    assert source("smiles", path="a/=<b> 100% é.v2.csv", target=None).name == "=<b> 100% é.v2"


def test_bbbp_equals_pyg_and_is_left_alone_by_a_refresh(shared):
    path = shared / "data/csv/BBBP.csv"
    data = source("smiles", path=str(path), target="p_np", features="pyg").load(shared)
    assert (len(data.graphs), int(data.labels.sum()), data.skipped) == (2039, 1560, {"a bad SMILES": 11})
    assert_same(data.graphs.refreshed(), data.graphs)
    last = [line.rpartition(",")[2] for line in path.read_text().splitlines()[-200:]]
    assert_same(data.graphs[-200:], from_pyg(map(from_smiles, last)))

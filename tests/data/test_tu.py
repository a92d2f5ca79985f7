import shutil
from zipfile import ZipFile

import pytest
import torch
from torch_geometric.datasets import TUDataset

from tests.data import sources
from xsteal.data import tu
from xsteal.errors import InputError
from xsteal.graphs import from_pyg

# Three graphs. The edges are unsorted, with a repeat, a self-loop and one that goes one way; the last graph has none.
TOY = {
    "A": "5, 4\n2, 3\n1, 2\n2, 1\n1, 2\n3, 3\n4, 5\n",
    "graph_indicator": "1\n1\n1\n2\n2\n3\n",
    "graph_labels": "7\n-1\n7\n",
    "node_labels": "1\n2\n4\n1\n1\n2\n",
    "node_attributes": "0.5, 1\n1.5, 2\n2.5, 3\n3.5, 4\n4.5, 5\n-5e-1, 6\n",
}
ONE_HOT = torch.eye(4)[[0, 1, 3, 0, 0, 1]]
ATTRIBUTES = torch.tensor([[0.5, 1], [1.5, 2], [2.5, 3], [3.5, 4], [4.5, 5], [-0.5, 6]])


def source(name="toy", **changes):
    return sources.source("tu", name=name, url="", **changes)


def zipped(path, others=()):
    with ZipFile(path, "w") as archive:
        for name, text in [*((f"set/toy_{part}.txt", text) for part, text in TOY.items()), *others]:
            archive.writestr(name, text)
    return str(path)


def load(root, features="auto", edge_features="none", **changes):
    raw = root / "toy" / "raw"
    raw.mkdir(parents=True)
    for part, text in (TOY | changes).items():
        if text is not None:
            (raw / f"toy_{part}.txt").write_bytes(text.encode() if isinstance(text, str) else text)
    return source(features=features, edge_features=edge_features).load(root)


def assert_equals_pyg(data, reference):
    expected = from_pyg(reference)
    assert torch.equal(data.graphs.x, expected.x)
    assert torch.equal(data.graphs.edge_index, expected.edge_index)
    assert torch.equal(data.graphs.node_counts, expected.node_counts)
    assert torch.equal(data.labels, reference.y)


@pytest.mark.parametrize(
    "save",
    [str, "\ufeff{}".format, " \n{}\n \n\n".format, str.rstrip, lambda text: text.replace("\n", "\r\n")],
    ids=["plain", "bom", "blank lines", "no last newline", "crlf"],
)
def test_reads_graphs_however_the_text_was_saved(tmp_path, save):
    data = load(tmp_path, "both", **{part: save(text) for part, text in TOY.items()})
    assert data.graphs.edge_index.T.tolist() == [[0, 1], [1, 0], [1, 2], [3, 4], [4, 3]]
    assert data.graphs.node_counts.tolist() == [3, 2, 1]
    assert data.graphs.edge_counts.tolist() == [3, 2, 0]
    assert torch.equal(data.graphs.x, torch.cat([ATTRIBUTES, ONE_HOT], dim=1))
    assert (data.labels.tolist(), data.num_classes) == ([1, 0, 1], 2)


@pytest.mark.parametrize(
    ("features", "changes", "x"),
    [
        ("auto", {}, ONE_HOT),
        ("auto", {"node_labels": None}, ATTRIBUTES),
        ("auto", {"node_labels": None, "node_attributes": None}, torch.ones(6, 1)),
        ("labels", {}, ONE_HOT),
        ("attributes", {}, ATTRIBUTES),
    ],
)
def test_chooses_features(tmp_path, features, changes, x):
    assert torch.equal(load(tmp_path, features, **changes).graphs.x, x)


def test_several_label_columns_equal_pyg(tmp_path):
    labels = "1, 0\n2, 0\n4, -1\n1, 1\n1, 0\n2, 0\n"
    data = load(tmp_path, "both", node_labels=labels, graph_indicator="1\n1\n1\n2\n2\n2\n", graph_labels="3\n1\n")
    assert_equals_pyg(data, TUDataset(tmp_path, "toy", use_node_attr=True))


@pytest.mark.parametrize(("name", "attributes"), [("MUTAG", False), ("PTC_FM", False), ("Letter-low", True)])
def test_real_sets_equal_pyg(shared, tmp_path, name, attributes):
    raw = tmp_path / name / "raw"
    raw.mkdir(parents=True)
    for file in (shared / "data" / name / "raw").iterdir():
        shutil.copyfile(file, raw / file.name)
    before = set(tmp_path.rglob("*"))
    data = source(name).load(tmp_path)
    assert set(tmp_path.rglob("*")) == before
    assert_equals_pyg(data, TUDataset(tmp_path, name, use_node_attr=attributes))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": None}, "no readable toy_A.txt"),
        ({"A": ""}, "toy_A.txt is empty"),
        ({"A": "1, 2\n\n2,"}, "toy_A.txt, line 3: found '2,'"),
        ({"A": "1, 2\n2\n2, 1"}, "toy_A.txt, line 2: found '2'"),
        ({"A": "from, to\n1, 2"}, "toy_A.txt, line 1: .* no header"),
        ({"A": "1, 2, 1"}, "toy_A.txt has 3 columns"),
        ({"A": "1, 2\n0, 1"}, r"toy_A.txt, row 2: found nodes \[0, 1\]"),
        ({"A": "1, 7"}, "toy_A.txt, row 1: .* nodes 1 to 6"),
        ({"A": "1, 2\n3, 4"}, "toy_A.txt, row 2: .* joins two graphs"),
        ({"A": TOY["A"].encode("utf-16")}, "toy_A.txt cannot be read as UTF-8"),
        ({"edge_labels": "0\n" * 8}, "toy_A.txt has 7 rows, but toy_edge_labels.txt has 8"),
        ({"graph_indicator": "0\n0\n0\n1\n1\n2"}, "toy_graph_indicator.txt, row 1: found graph 0"),
        ({"graph_indicator": "1\n2\n1\n2\n2\n3"}, "toy_graph_indicator.txt, row 3"),
        ({"graph_indicator": "1\n1\n1\n2\n2\n1000000000000"}, "toy_graph_indicator.txt, row 6"),
        ({"graph_labels": "0\n1"}, "toy_graph_labels.txt has 2 rows, .* 3 graphs"),
        ({"graph_labels": "0\n0.5\n1"}, "toy_graph_labels.txt, row 2: .* continuous"),
        ({"graph_labels": "1\n1\n1"}, "toy_graph_labels.txt: .* two classes"),
        ({"node_labels": "1\n2"}, "toy_node_labels.txt has 2 rows, .* 6 nodes"),
        ({"node_labels": "0\n" * 5 + "1000000000"}, "toy_node_labels.txt .* limit is 4,096"),
        ({"node_labels": "0\n" * 5 + "9" * 30}, "toy_node_labels.txt, line 6"),
        ({"node_attributes": "0\n" * 5 + "nan"}, "toy_node_attributes.txt, row 6: .* NaN"),
        ({"node_attributes": "0\n" * 5 + "1e39"}, "toy_node_attributes.txt, row 6: .* too large"),
        ({"node_attributes": None}, "features=both needs .*toy_node_attributes.txt"),
        (
            {"A": "1, 2", "graph_indicator": "\n".join(str(n // 2) for n in range(2, 26)), "graph_labels": "0\n" * 12},
            "toy_A.txt looks cut short: the last 11 graphs",
        ),
    ],
)
def test_names_the_file_and_the_cause(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, "both", **changes)


@pytest.mark.parametrize("name", ["", "..", "../other", "/etc", "a/b"])
def test_a_name_is_not_a_path(name):
    with pytest.raises(ValueError, match="name"):
        source(name)


def test_edge_features_equal_pyg(tmp_path):
    two_graphs = {"graph_indicator": "1\n1\n1\n2\n2\n2\n", "graph_labels": "3\n1\n"}
    edges = {"edge_labels": "1\n2\n3\n1\n2\n1\n1\n", "edge_attributes": "".join(f"{n}.5\n" for n in range(7))}
    data = load(tmp_path, edge_features="both", **two_graphs, **edges)
    assert torch.equal(data.graphs.edge_attr, TUDataset(tmp_path, "toy", use_edge_attr=True).edge_attr)
    assert source().load(tmp_path).graphs.edge_attr is None
    with pytest.raises(InputError, match=r"edge_features=labels needs toy_edge_labels\.txt"):
        load(tmp_path / "other", edge_features="labels")


def test_graphs_need_no_labels(tmp_path):
    data = load(tmp_path, graph_labels=None)
    assert (len(data.graphs), data.labels, data.num_classes) == (3, None, None)


@pytest.mark.parametrize("path", ["", "toy", "toy/raw", "mine.zip"])
def test_reads_a_folder_or_zip_at_a_path(tmp_path, path):
    load(tmp_path)
    zipped(tmp_path / "mine.zip")
    assert torch.equal(source(path=str(tmp_path / path)).load(tmp_path / "absent").graphs.x, ONE_HOT)


def test_a_zip_in_the_data_folder_is_only_read(tmp_path):
    zipped(tmp_path / "toy.zip", [("__MACOSX/set/._toy_A.txt", "\0")])
    assert source().load(tmp_path).labels.tolist() == [1, 0, 1]
    assert [path.name for path in tmp_path.iterdir()] == ["toy.zip"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        *(((name, ""), "leads out of it") for name in ("a/../../b", "/b", "..\\b", "C:b")),
        (("copy/toy_A.txt", ""), "more than one folder"),
        (("set/toy_edge_labels.txt", "0\n" * 1000), "unpacks to over the limit"),
    ],
)
def test_refuses_a_bad_zip(tmp_path, monkeypatch, entry, message):
    monkeypatch.setattr(tu, "MAX_TEXT_BYTES", 2000)
    with pytest.raises(InputError, match=message):
        source(path=zipped(tmp_path / "mine.zip", [entry])).load(tmp_path)


def test_names_a_damaged_zip_and_a_wrong_name(tmp_path):
    archive = tmp_path / "toy.zip"
    zipped(archive)
    archive.write_bytes(archive.read_bytes().replace(b"5, 4", b"4, 5"))
    with pytest.raises(InputError, match=r"toy\.zip is no usable zip archive .*CRC"):
        source().load(tmp_path)
    load(tmp_path)
    with pytest.raises(InputError, match="It has files of: toy"):
        source("other", path=str(tmp_path / "toy")).load(tmp_path)

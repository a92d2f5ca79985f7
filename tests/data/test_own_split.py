import json

import pytest

from tests.data.sources import molecules, source, table
from xsteal.data import split, split_of
from xsteal.errors import InputError

CHAINS = ["C" * (length + 1) for length in range(10)]


def by_column(folder, words, **changes):
    rows = [f"{smiles},{number % 2},{word}" for number, (smiles, word) in enumerate(zip(CHAINS, words, strict=True))]
    return table(folder, "\n".join(["smiles,label,part", *rows]), split_column="part", **changes)


def by_file(folder, content, smiles=CHAINS):
    (folder / "split.json").write_text(content if isinstance(content, str) else json.dumps(content))
    return molecules(folder, smiles, split_file=str(folder / "split.json"))


def lists(data):
    return [part.tolist() for part in vars(split_of(data, 0)).values()]


def test_validation_graphs_are_the_shadow_set_and_unlisted_ones_count_as_trained_on(tmp_path):
    data = by_column(tmp_path, ["Train", "valid", "shadow", "val", "TEST", "test", "", "train", "train", "NA"])
    assert lists(data) == [[0, 6, 7, 8, 9], [1, 2, 3], [4, 5]]
    assert data.notes == ("Unlisted graphs: 2 are in no part of the split, and count as trained on.",)


@pytest.mark.parametrize(("seen", "unseen"), [("train", ""), ("train", "test"), ("train", "valid"), ("", "test")])
def test_one_unseen_part_is_halved_by_class(tmp_path, seen, unseen):
    train, shadow, test = lists(by_column(tmp_path, [seen] * 2 + [unseen] * 8))
    assert (train, sorted(shadow + test)) == ([0, 1], list(range(2, 10)))
    assert sorted(number % 2 for number in test) == [0, 0, 1, 1]


def test_a_file_numbers_rows_and_not_the_graphs_that_are_left(tmp_path):
    data = by_file(tmp_path, {"train": [0, 1], "valid": [2, 3], "test": [4, 5]}, ["bad", *CHAINS[:4], "C"])
    assert lists(data) == [[0], [1, 2], [3, 4]]
    assert data.notes[-1].startswith("Repeated graphs: 1 ")


def test_a_bare_list_is_the_graphs_trained_on(tmp_path):
    assert lists(by_file(tmp_path, [7, 2]))[0] == [2, 7]
    assert list(map(len, lists(by_file(tmp_path, [])))) == [0, 5, 5]


def test_generated_graphs_take_a_file_too(tmp_path):
    (tmp_path / "split.json").write_text("[3]")
    assert lists(source("motifs", graphs=10, split_file=str(tmp_path / "split.json")).load(tmp_path))[0] == [3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0\n1\n", "is no JSON"),
        ({"fold": [0]}, "found 'fold'"),
        ([True, False], "not a list of whole numbers"),
        ([10], "numbered from 0 to 9"),
        ({"train": [0, 1], "test": [1]}, "graph 1 is in test and in another part"),
        (list(range(7)), "leaves 1 shadow and 2 test graphs"),
    ],
)
def test_refuses_a_bad_file(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        by_file(tmp_path, content)


@pytest.mark.parametrize(
    ("word", "changes", "message"),
    [("1", {}, "line 2: found '1'"), ("", {}, "is empty"), ("test", {"split_file": "split.json"}, "Unset one")],
)
def test_refuses_a_bad_column(tmp_path, word, changes, message):
    with pytest.raises(InputError, match=message):
        by_column(tmp_path, [word] * 10, **changes)


def test_without_one_the_split_is_stratified_or_else_random(tmp_path):
    data = source("motifs", graphs=20).load(tmp_path)
    assert lists(data)[2] == split(data.labels, 0).test.tolist()
    train, shadow, test = lists(molecules(tmp_path, CHAINS))
    assert (len(shadow), len(test), sorted(train + shadow + test)) == (2, 2, list(range(10)))
    with pytest.raises(InputError, match="9 graphs are too few"):
        lists(molecules(tmp_path, CHAINS[1:]))
    with pytest.raises(InputError, match=r"label 'yes'\) has only 1"):
        lists(table(tmp_path, "smiles,label\nC,yes\n" + "C,no\n" * 9))

"""A service over HTTP answers as it does in-process."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest
import torch
from pydantic_core import to_json
from torch.testing import assert_close

from tests import samples
from tests.defenses.helpers import HONEST, MIXED, NAMES, VICTIM, box, defense, every_defense, example, plain
from tests.remote.helpers import service, victim
from xsteal.errors import InputError
from xsteal.graphs import to_pyg
from xsteal.randomness import Stream
from xsteal.remote import codec
from xsteal.remote.hosting import serving
from xsteal.remote.protocol import Query
from xsteal.remote.transport import Transport

DEFENDED = box(*every_defense(), explainer="random")
EXPECTED = plain(DEFENDED.fork().explain(MIXED))


@pytest.fixture(scope="module")
def url():
    with service(DEFENDED, sessions=2) as url:
        yield url


def lose_replies(monkeypatch, lost, error):
    """The service does its work, but the replies to these requests do not arrive."""
    exchange, count = Transport._exchange, iter(range(1000))

    def lossy(self, path, *rest):
        response = exchange(self, path, *rest)
        if path == "/query" and next(count) in lost:
            raise error
        return response

    monkeypatch.setattr(Transport, "_exchange", lossy)


def test_attacks_in_turn_get_the_same_set_and_counts_despite_retries(tmp_path, monkeypatch):
    lose_replies(monkeypatch, {1, 2, 5, 9}, ConnectionResetError())
    attack = samples.shipped("attack", "hybrid_phase2", "search.samples=2")
    local = partial(box, *map(defense, NAMES), explainer="random")
    with service(local()) as url:
        for seed in range(2):
            oracles = local(budget=500), victim(url).open(500, tmp_path, f"seed {seed}")
            expected, got = (attack.run(oracle, HONEST[:30], None, Stream(seed)) for oracle in oracles)
            assert_close(got.tensors(), expected.tensors(), rtol=0, atol=0)
            assert oracles[0].ledger == (ledger := oracles[1].ledger)
            assert len(got) > 0 and ledger.explanations > 0 and ledger.refusals > 0


def test_an_evaluation_in_the_middle_of_an_attack_disturbs_nothing(url, tmp_path):
    oracle = victim(url).open(None, tmp_path, "run")
    first = oracle.explain(MIXED[:40])
    assert victim(url).label(MIXED, tmp_path).tolist() == EXPECTED[0]
    assert plain(first, oracle.explain(MIXED[40:])) == EXPECTED


@pytest.mark.parametrize("batch", [20, 7])
def test_a_killed_run_resumes_without_asking_again_also_in_other_batches(url, tmp_path, monkeypatch, batch):
    lose_replies(monkeypatch, {2}, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        victim(url, batch=20).open(None, tmp_path, "run").explain(MIXED)
    for sent in (len(MIXED) - 40, 0):
        oracle = victim(url, batch=batch).open(None, tmp_path, "run")
        assert plain(oracle.explain(MIXED)) == EXPECTED
        assert (oracle.sent, oracle.spent, oracle.ledger.refusals) == (sent, len(MIXED), EXPECTED[0].count(-1))


def test_parallel_jobs_that_ask_the_same_pay_once(url, tmp_path):
    def job(_):
        oracle = victim(url, batch=30).open(None, tmp_path, "run")
        return plain(oracle.explain(MIXED)), oracle.sent

    with ThreadPoolExecutor(2) as pool:
        answers, sent = zip(*pool.map(job, range(2)), strict=True)
    assert answers == (EXPECTED, EXPECTED)
    assert sum(sent) == len(MIXED)


def test_a_forgotten_history_is_an_error_whose_advice_works(url, tmp_path):
    oracle = victim(url).open(None, tmp_path, "run")
    oracle.explain(MIXED[:40])
    for other in "ab":
        victim(url).open(None, tmp_path, other).predict(MIXED[:1])
    with pytest.raises(InputError, match=r"409.*afresh") as error:
        oracle.explain(MIXED[40:])
    tmp_path.joinpath(str(error.value).split("delete ")[1][:-1]).unlink()
    assert plain(victim(url).open(None, tmp_path, "run").explain(MIXED)) == EXPECTED


def test_without_stateful_defences_a_forgotten_session_does_no_harm(tmp_path):
    local = box(explainer="random")
    with service(local.fork(), sessions=1) as url:
        oracle = victim(url).open(None, tmp_path, "run")
        first = oracle.explain(MIXED[:40])
        victim(url).label(MIXED[:1], tmp_path)
        assert plain(first, oracle.explain(MIXED[40:])) == plain(local.explain(MIXED))


def test_with_no_sessions_a_new_name_does_not_escape_the_detector(tmp_path):
    with service(DEFENDED, sessions=0) as url:
        parts = zip("ab", MIXED.split([50, len(MIXED) - 50]), strict=True)
        assert plain(*(victim(url).open(None, tmp_path, name).explain(part) for name, part in parts)) == EXPECTED


@pytest.mark.parametrize(("shape", "dtype"), [((), torch.long), ((3,), torch.float32), ((2, 2), torch.bool)])
def test_graphs_survive_json_bit_for_bit(shape, dtype):
    graphs, generator = samples.awkward_graphs(), torch.Generator().manual_seed(0)
    bits = torch.randint(-(2**31), 2**31, graphs.features.shape, generator=generator).int()
    bits[0, :3] = torch.tensor([-(2**31), 1, 0x7F7FFFFF])  # −0, the smallest denormal and the largest number
    attr = (3 * torch.rand(graphs.num_edges, *shape, generator=generator)).to(dtype)
    graphs = replace(graphs, features=bits.view(torch.float32).nan_to_num(), edge_attr=attr)
    for sent in (graphs, graphs[:1]):
        got = codec.decode_graphs(Query.model_validate_json(to_json(codec.encode_graphs(sent))), graphs[:0])
        assert torch.equal(got.x.view(torch.int32), sent.x.view(torch.int32))
        assert_close((got.edges, got.edge_attr), (sent.edges, sent.edge_attr), rtol=0, atol=0)


def test_the_example_service_works(tmp_path):
    def model(x, edge_index, batch):
        sent = to_pyg(HONEST[:10])
        assert_close((x, edge_index, batch), (sent.x, sent.edge_index, sent.batch))
        return VICTIM.logits(HONEST[:10])

    names = {"model": model}
    exec(example("protocol.md"), names)
    with serving(names["app"]) as url:
        assert victim(url).label(HONEST[:10], tmp_path).tolist() == VICTIM.predict(HONEST[:10]).tolist()

import torch

from xsteal.oracle import REFUSED, Answers, Masks


class Counter:
    """An oracle that counts the graphs sent through it, and withholds every `refuse`-th answer."""

    def __init__(self, oracle, refuse):
        self.oracle, self.refuse, self.sent, self.explained, self.calls = oracle, refuse, 0, 0, 0

    def __getattr__(self, name):
        return getattr(self.oracle, name)

    def predict(self, graphs):
        return Answers(self.oracle.predict(graphs).labels.where(self.count(graphs), REFUSED))

    def explain(self, graphs):
        self.explained += len(graphs)
        answers, given = self.oracle.explain(graphs), self.count(graphs)
        masks = Masks(answers.masks.nodes & given[graphs.batch], answers.masks.edges & given[graphs.edge_batch])
        return Answers(answers.labels.where(given, REFUSED), masks)

    def count(self, graphs):
        self.sent, self.calls = self.sent + len(graphs), self.calls + 1
        assert self.calls < 5000, "The attack does not end."
        numbers = torch.arange(self.sent - len(graphs), self.sent, device=graphs.device) + 1
        return numbers % (self.refuse or 2**62) != 0

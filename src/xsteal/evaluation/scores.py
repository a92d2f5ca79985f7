"""The figures of a record that come from held-out graphs. Nothing here is charged to the attack."""

import torch
from torch import Tensor

from xsteal.attacks import LabelledSet
from xsteal.data import Dataset, Split
from xsteal.evaluation.fidelity import balanced_subsample, fidelity, share
from xsteal.graphs import GraphBatch
from xsteal.graphs.hashing import weisfeiler_lehman
from xsteal.models import Classifier

Figures = dict[str, float | None]

_SURROGATE_FIGURES = (
    *("fidelity", "fidelity_low", "fidelity_high", "fidelity_subsample", "fidelity_all"),
    *("agreement", "accuracy", "accuracy_subsample", "surrogate_classes"),
)


class Judge:
    """Scores surrogates of one victim."""

    def __init__(self, dataset: Dataset, split: Split, labels: Tensor, test_only: bool = False) -> None:
        """`labels` are the victim's, for the test graphs and then the training graphs."""
        self.dataset, self.split, self.test_only = dataset, split, test_only
        self.graphs = dataset.graphs[torch.cat([split.test, split.train])]  # none of which an attack is given
        self.labels_all, self.labels = labels, labels[: len(split.test)]
        self.truth = None if dataset.labels is None else dataset.labels[split.test]
        self.subsample = balanced_subsample(self.labels)

    def victim_figures(self) -> Figures:
        sizes = self.labels.unique(return_counts=True)[1]
        test, shadow = (weisfeiler_lehman(self.dataset.graphs[part]) for part in (self.split.test, self.split.shadow))
        return {
            "victim_accuracy": self._accuracy(self.labels),
            "victim_classes": len(sizes),
            "n_shadow": len(shadow),
            "n_test": len(test),
            "n_test_rarest": int(sizes.min()),
            "n_test_twins": int(torch.isin(test, shadow).sum()),
            "n_subsample": int(self.subsample.sum()),
            "n_all": None if self.test_only else len(self.graphs),
        }

    def surrogate_figures(self, surrogate: Classifier | None) -> Figures:
        """All None without a surrogate, and the balanced ones None if the victim predicts one class."""
        figures: Figures = dict.fromkeys(_SURROGATE_FIGURES)
        if surrogate is None:
            return figures
        copied_all = surrogate.predict(self.graphs)
        copied = copied_all[: len(self.labels)]
        agrees = copied == self.labels
        figures.update(agreement=share(agrees), accuracy=self._accuracy(copied), surrogate_classes=len(copied.unique()))
        if on_test := fidelity(self.labels, copied):
            figures.update(fidelity=on_test.value, fidelity_low=on_test.low, fidelity_high=on_test.high)
            figures.update(fidelity_subsample=share(agrees[self.subsample]))
            figures.update(accuracy_subsample=self._accuracy(copied, self.subsample))
        if not self.test_only and (on_all := fidelity(self.labels_all, copied_all)):
            figures.update(fidelity_all=on_all.value)
        return figures

    def _accuracy(self, labels: Tensor, among: Tensor | slice = slice(None)) -> float | None:
        return None if self.truth is None else share((labels == self.truth)[among])


def inherited_agreement(victim: Classifier, labelled: LabelledSet) -> float | None:
    """Table 11: how often the victim agrees with the labels that the attack assumed without asking."""
    assumed = labelled[labelled.inherited]
    return share(victim.predict(assumed.graphs) == assumed.labels) if len(assumed) else None


def margins(model: Classifier, graphs: GraphBatch, labels: Tensor) -> Tensor:
    """[G] the logit of each label less the best other logit: the score of Lemma C.1."""
    logits, own = model.logits(graphs), labels[:, None]
    return logits.gather(1, own)[:, 0] - logits.scatter(1, own, -torch.inf).amax(1)

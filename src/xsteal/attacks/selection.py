"""Choosing the graphs most worth asking about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from xsteal.attacks.base import shuffled
from xsteal.attacks.climb import Climb
from xsteal.attacks.editor import Editor
from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.hashing import weisfeiler_lehman
from xsteal.models import GraphClassifier, gaps
from xsteal.randomness import Stream

_SPARE = 1.5  # graphs climb for each that is wanted
_UNSURE = 0.15  # of a round's queries go to the shadow graphs that the model is least sure of, while they last
_AT_RANDOM = 0.6  # go to random ones at first, and half that share after `_YOUNG` answers
_YOUNG = 500
_ANSWERED = 0.3  # of the climbs start from graphs that were asked about, equally many of each label


@dataclass(frozen=True, eq=False)
class Questions:
    graphs: GraphBatch
    origin: Tensor  # [G] the shadow graph that each is, or was made from
    edits: Tensor  # [G]

    def __len__(self) -> int:
        return len(self.graphs)

    def __getitem__(self, index: Tensor) -> "Questions":
        return Questions(self.graphs[index], self.origin[index], self.edits[index])

    @staticmethod
    def cat(parts: Sequence["Questions"]) -> "Questions":
        origin, edits = (torch.cat([getattr(part, name) for part in parts]) for name in ("origin", "edits"))
        return Questions(GraphBatch.cat([part.graphs for part in parts]).compact(), origin, edits)


class Selector:
    """It offers no shadow graph twice, and no edit that equals a graph it has offered."""

    def __init__(self, shadow: GraphBatch, editor: Editor, climb: Climb, rng: Stream) -> None:
        self.shadow, self.editor, self.climb, self.unasked = shadow, editor, climb, shuffled(shadow, rng)
        self.known = weisfeiler_lehman(shadow)

    def at_random(self, count: int, fragments: bool) -> Questions:
        """Shadow graphs and edits of them, while there is no boundary to aim at.

        Small `fragments` get more extreme scores than whole graphs do, so they turn up a rare label sooner.
        """
        editor, plain = self.editor, self._unedited(-(-count // 2) if self.editor.edits else count)
        if not editor.edits:
            return plain
        origin = editor.below(plain.origin.new_full((4 * count,), len(self.shadow)))
        if fragments:
            graphs = editor.excerpt(editor.shadow[origin], most_hops=3)
        else:
            graphs, origin = editor.propose(editor.shadow, origin)
        edited = Questions(replace(graphs, domain=self.shadow.domain).refreshed(), origin, torch.ones_like(origin))
        luck = editor.uniform(len(edited)).where(editor.allows(edited.graphs), torch.inf)
        edited = self._best_new(edited, luck, count - len(plain))
        return Questions.cat([plain, edited, self._unedited(count - len(plain) - len(edited))])

    def near_boundary(self, model: GraphClassifier, labelled: LabelledSet, count: int) -> Questions:
        """The shadow graphs that the model is least sure of, and edits that it is still less sure of."""
        logits = model.logits(self.editor.shadow)
        if not self.editor.edits:
            return self._least_sure(logits, count)
        # Some are taken at random, or a region that the model is sure of and wrong about would never be found.
        share = _AT_RANDOM / (1 + len(labelled) / _YOUNG)
        plain = Questions.cat([self._unedited(round(share * count)), self._least_sure(logits, int(_UNSURE * count))])
        starts = self._starts(logits, labelled, int(_SPARE * (count - len(plain))) + 8)
        climbers = self.climb.run(model, self.editor, starts.graphs, self.shadow.domain)
        edited = Questions(climbers.graphs, starts.origin, starts.edits + climbers.edits)
        edited = self._best_new(edited, climbers.gap, count - len(plain))
        return Questions.cat([plain, edited, self._unedited(count - len(plain) - len(edited))])

    def _starts(self, logits: Tensor, labelled: LabelledSet, count: int) -> Questions:
        """Where climbs begin. Shadow graphs of a rare class, and those near the boundary, are drawn more often."""
        label = logits.argmax(1)
        sizes = label.bincount()[label]
        nearness = 1 / (ragged.ranks(-gaps(logits), label) / sizes + 0.1)
        origin = self._draw(nearness / sizes.sqrt(), count - int(_ANSWERED * count))
        again = self._draw(1 / labelled.labels.bincount()[labelled.labels], int(_ANSWERED * count))
        graphs = GraphBatch.cat([self.editor.shadow[origin], self.editor.adopted(labelled.graphs[again])])
        edits = torch.cat([torch.zeros_like(origin), labelled.distance[again]])
        return Questions(graphs, torch.cat([origin, labelled.origin[again]]), edits)

    def _draw(self, weights: Tensor, count: int) -> Tensor:
        return torch.multinomial(weights, count, replacement=True, generator=self.editor.generator)

    def _unedited(self, count: int) -> Questions:
        origin, self.unasked = self.unasked.tensor_split([count])
        return Questions(self.shadow[origin], origin, torch.zeros_like(origin))

    def _least_sure(self, logits: Tensor, count: int) -> Questions:
        chosen = ragged.ranks(-gaps(logits)[self.unasked], torch.zeros_like(self.unasked)) < count
        self.unasked = torch.cat([self.unasked[chosen], self.unasked[~chosen]])
        return self._unedited(count)

    def _best_new(self, questions: Questions, cost: Tensor, count: int) -> Questions:
        """The `count` with the lowest finite cost, of those that are new."""
        hashes = weisfeiler_lehman(questions.graphs)
        is_first = ragged.ranks(-cost, hashes.unique(return_inverse=True)[1]) == 0
        order = cost.argsort(stable=True)
        best = order[(is_first & cost.isfinite() & ~torch.isin(hashes, self.known))[order]][:count]
        self.known = torch.cat([self.known, hashes[best]])
        return questions[best]

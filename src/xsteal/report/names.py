"""What things are called, in which order they come, and how numbers are written."""

from collections.abc import Sequence

_LABELS = {
    "dataset": {
        "aids": "AIDS",
        "mutag": "MUTAG",
        "nci1": "NCI1",
        "ptc_fm": "PTC_FM",
        "tox21": "Tox21",
        "letter_low": "Letter-low",
        "synthie": "Synthie",
        "mnist": "MNIST",
    },
    "victim": {"gcn": "GCN", "gat": "GAT", "sage": "GraphSAGE", "gin": "GIN", "custom": "own model", "http": "service"},
    "explainer": {
        "none": "",
        "gnn": "GNNExp",
        "pg": "PGExp",
        "random": "random masks",
        "gnn_edge": "GNNExp (edges)",
        "saliency": "saliency",
        "cam": "CAM",
        "service": "its masks",
    },
    "attack": {
        "shadow": "Shadow",
        "non_boundary": "Non-boundary",
        "non_boundary_all_flips": "Non-boundary (all flips)",
        "egsteal_bb": "EGSteal-BB",
        "boundary": "Boundary",
        "boundary_all_flips": "Boundary (all flips)",
        "boundary_tuned": "Boundary (tuned)",
        "boundary_noexp": "Boundary-NoExp",
        "boundary_nomc": "Boundary-NoMC",
        "boundary_phase1": "Boundary P1",
        "boundary_phase2": "Boundary P2",
        "hybrid": "Hybrid",
        "hybrid_all_flips": "Hybrid (all flips)",
        "hybrid_phase1": "Hybrid P1",
        "hybrid_phase2": "Hybrid P2",
        "uncertainty": "Uncertainty",
        "active_edges": "Active (edges)",
        "active_plausible": "Active (plausible)",
        "active_noexp": "Active (labels only)",
        "active": "Active",
    },
}


def label(group: str, name: str) -> str:
    """The paper's name for it, or else the user's own."""
    return _LABELS[group].get(name, name)


def rank(group: str, name: str) -> tuple[int, str]:
    """Known names in the order above, then the others by alphabet."""
    return [*_LABELS[group], name].index(name), name


def joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:z.1f}"


def signed(number: float, form: str = ".1f") -> str:
    return f"{number:+z{form}}".replace("-", "−")


def short(number: float) -> str:
    """Such as 574, 12.9k and 4.93M."""
    rounded = float(f"{number:.3g}")
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if rounded >= size:
            return f"{rounded / size:g}{suffix}"
    return f"{rounded:g}"


def span(counts: Sequence[float]) -> str:
    """One number if they are all equal, and else their range."""
    return "–".join(f"{end:,.0f}" for end in sorted({min(counts), max(counts)})) if counts else "–"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

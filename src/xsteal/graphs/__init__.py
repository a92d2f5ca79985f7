"""The packed batch, and edits on it."""

from xsteal.graphs.batch import GraphBatch
from xsteal.graphs.convert import from_pyg, pack, to_data_list, to_pyg

__all__ = ["GraphBatch", "from_pyg", "pack", "to_data_list", "to_pyg"]

"""The black box that attacks query."""

from xsteal.service.black_box import BlackBox
from xsteal.service.ledger import Ledger
from xsteal.service.metered import Metered

__all__ = ["BlackBox", "Ledger", "Metered"]

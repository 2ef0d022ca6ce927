"""Chooses a world's picture from its table: the first kind that suits it."""

from functools import lru_cache

from qlab.lab.views.kinds.arms import arms_for
from qlab.lab.views.kinds.bars import bars_for
from qlab.lab.views.kinds.base import Kind
from qlab.lab.views.kinds.graph import graph_for
from qlab.lab.views.kinds.panels import panels_for
from qlab.lab.views.kinds.table import TableKind
from qlab.world.table import Table


@lru_cache(maxsize=2)
def kind_for(world: Table) -> Kind:
    """Panels come before bars, because someone who gave places to numbers wants to see them."""
    found = arms_for(world) or graph_for(world) or panels_for(world) or bars_for(world)
    return found or TableKind(world)

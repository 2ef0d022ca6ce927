"""/figure: lists the book's figures, makes one, or sets the lab up as one does."""

from qlab.lab.commands.agents import GROUP
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices, Text, command


@command(
    "figure",
    GROUP,
    Text("number runs=n seed=n"),
    help="Makes one of Sutton and Barto's figures, as in /figure 6.5 or /figure example 6.5. The "
    "learner does not change. /figure alone lists the figures. /figure 6.5 setup sets the lab up "
    "as the figure does, so that you can change its commands.",
    aliases=("fig",),
    examples=("6.5", "example 6.5"),
)
def figure(lab: Lab, typed: str = "") -> Reply | Slices:
    from qlab.lab.commands.figures import replies
    from qlab.lab.commands.figures.order import read_order

    if typed.lower() in ("", "list", "all"):
        return replies.listing()
    order = read_order(typed)
    return replies.set_up(lab, order) if order.wants_setup else replies.make(lab, order)

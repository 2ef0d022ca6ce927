from collections import defaultdict
from functools import cache
from itertools import product

from qlab import Outcomes, World

DECK = {card: 4 / 13 if card == 10 else 1 / 13 for card in range(1, 11)}  # 1 is an ace
Hand = tuple[int, bool]  # the sum, and whether an ace in it counts as 11
State = tuple[int, int, bool]  # the player's sum, the dealer's card, a usable ace


def with_card(total: int, ace: bool, card: int) -> Hand:
    if card == 1 and total <= 10:
        return total + 11, True
    if ace and total + card > 21:
        return total + card - 10, False
    return total + card, ace


@cache
def drawing_to(least: int, total: int, ace: bool) -> dict[Hand, float]:
    """The chance of each hand, for someone who takes cards until the sum is `least` or more."""
    if total >= least:
        return {(total, ace): 1.0}
    hands: dict[Hand, float] = defaultdict(float)
    for card, chance in DECK.items():
        for hand, later in drawing_to(least, *with_card(total, ace, card)).items():
            hands[hand] += chance * later
    return hands


class Blackjack(World):
    """Sutton and Barto, Example 5.1: get nearer to 21 than the dealer. The deck is infinite."""

    gamma = 1
    alpha = 0.05

    def __init__(self) -> None:
        hands = product(drawing_to(12, 0, False).items(), DECK.items())
        self.start = {(total, card, ace): p * q for ((total, ace), p), (card, q) in hands}
        self.picture_axes = {
            "Player's sum": range(21, 11, -1),
            "Dealer's card": ["A", *range(2, 11)],
        }

    def actions(self, state: State | str) -> list[str]:
        return [] if isinstance(state, str) else ["stick", "hit"]

    def outcomes(self, state: State, action: str) -> Outcomes:
        total, shown, ace = state
        if action == "hit":
            for card, chance in DECK.items():
                new, usable = with_card(total, ace, card)
                yield (chance, "bust", -1) if new > 21 else (chance, (new, shown, usable), 0)
        else:
            for (dealer, _), chance in drawing_to(17, *with_card(0, False, shown)).items():
                reward = 1 if dealer > 21 or dealer < total else 0 if dealer == total else -1
                yield chance, {1: "win", 0: "draw", -1: "loss"}[reward], reward

    def place(self, state: State | str) -> tuple[int, int | str, str] | None:
        if isinstance(state, str):
            return None
        total, shown, ace = state
        return total, "A" if shown == 1 else shown, "Usable ace" if ace else "No usable ace"

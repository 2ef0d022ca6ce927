"""The pictures' colours. Value runs from purple, through grey at zero, to green."""

from dataclasses import dataclass, replace
from functools import cached_property

from qlab.wire.pictures import HIDDEN, ZERO, Tint

DASHES = ((), (7, 4), (2, 3), (10, 3, 2, 3))  # so that no series is told apart by colour alone


@dataclass(frozen=True)
class Theme:
    card: str
    ink: str
    soft: str
    faint: str
    line: str
    ramp: tuple[str, str, str]
    chance: str  # these two replace the green end of the ramp
    trace: str
    wall: str
    fog: str
    accent: str
    good: str
    bad: str
    series: tuple[str, ...]
    goal: str = "#f5b823"
    trap: str = "#cf3232"
    cliff: str = "#8c2f2f"
    slip: str = "#f07800"

    @cached_property
    def channels(self) -> list[bytes]:
        """Red, green and blue for each shade. A hidden one has the colour of the card."""
        low, zero, high = (bytes.fromhex(colour[1:]) for colour in self.ramp)
        return [
            bytes(
                round(
                    zero[c]
                    + ((high if shade > ZERO else low)[c] - zero[c]) * min(1, abs(shade / ZERO - 1))
                )
                for shade in range(HIDDEN)
            )
            + bytes.fromhex(self.card[1:])[c : c + 1]
            for c in range(3)
        ]

    @property
    def pale(self) -> str:
        """For an action that is not certain. It shows on every shade."""
        return self.ink + "88"

    def tinted(self, tint: Tint) -> "Theme":
        return self if tint == "value" else self._tints[tint]

    @cached_property
    def _tints(self) -> dict[Tint, "Theme"]:
        ends: dict[Tint, str] = {"chance": self.chance, "trace": self.trace}
        return {tint: replace(self, ramp=(*self.ramp[:2], end)) for tint, end in ends.items()}

    def shade(self, shade: int) -> str:
        red, green, blue = self.channels
        return f"#{red[shade]:02x}{green[shade]:02x}{blue[shade]:02x}"


LIGHT = Theme(
    card="#ffffff",
    ink="#161b28",
    soft="#586174",
    faint="#8f98ab",
    line="#e6e9ef",
    ramp=("#a877d1", "#e4e5e9", "#35ab62"),
    chance="#6f9bff",
    trace="#ff8a3d",
    wall="#454c5e",
    fog="#9aa3b5",
    accent="#2456d6",
    good="#18803f",
    bad="#cf3232",
    series=(
        *("#2456d6", "#d95f00", "#12855f", "#b03a9a", "#7a6400", "#0b84a8"),
        *("#c42847", "#6a3fd1", "#4c5566", "#5c8f00"),
    ),
)
DARK = Theme(
    card="#191d27",
    ink="#f4f6fa",
    soft="#a3acbf",
    faint="#6f7a92",
    line="#2b3140",
    ramp=("#7846ad", "#363b48", "#17804a"),
    chance="#2f5cc9",
    trace="#c4540a",
    wall="#8a93a8",
    fog="#0b0d12",
    accent="#7ea4ff",
    good="#55cf86",
    bad="#ff8078",
    series=(
        *("#7ea4ff", "#ffa257", "#55cfa0", "#f08fdd", "#d9c653", "#62cdec"),
        *("#ff7585", "#b89cff", "#c5cbd8", "#a5dc52"),
    ),
)

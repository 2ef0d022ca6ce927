"""The first picture, drawn at build time so that it is there before Python is."""

from qlab.drawing.base import Surface
from qlab.drawing.kinds import drawing_for
from qlab.drawing.palette import DARK, LIGHT, Theme
from qlab.lab.core import Lab
from qlab.lab.views.stage import stage_parts
from qlab.wire.messages import Frame
from sitebuild.svg import SvgPen

EM = 14
# Text does not grow with the box, so the picture is drawn for several boxes and the nearest is
# scaled. Each is just wide enough for its picture. The last one whose condition holds is shown.
BOXES = (
    ("(min-width:0)", (250, 170)),
    ("(min-width:20rem) and (min-height:15rem)", (330, 250)),
    ("(min-width:26rem) and (min-height:20.5rem)", (410, 330)),
    ("(min-width:33rem) and (min-height:28rem)", (540, 460)),
    ("(max-aspect-ratio:1)", (370, 410)),
)


def first_picture() -> str:
    lab = Lab()
    frame = stage_parts(lab, lab.state.table())
    rules = [
        "#first-picture{container-type:size}",
        "#first-picture svg{display:none;width:100%;height:100%}",
    ]
    pictures = []
    for number, (condition, size) in enumerate(BOXES):
        name = f"first-picture-{number}"
        light, dark = (drawn(frame, size, theme, name) for theme in (LIGHT, DARK))
        assert light.markup == dark.markup, "the themes must differ only in their colours"
        others = "".join(
            f"#first-picture #first-picture-{n}{{display:none}}" for n in range(number)
        )
        rules += [
            f"#{name}{{{light.variables}}}",
            f"@media (prefers-color-scheme:dark){{#{name}{{{dark.variables}}}}}",
            f"@container {condition}{{{others}#first-picture #{name}{{display:block}}}}",
        ]
        view = f"0 0 {size[0]} {size[1]}"
        pictures.append(f'<svg id="{name}" viewBox="{view}" translate="no">{light.markup}</svg>')
    return f"<style>{''.join(rules)}</style>{''.join(pictures)}"


def drawn(frame: Frame, size: tuple[int, int], theme: Theme, name: str, em: float = EM) -> SvgPen:
    pen, scene, walker = SvgPen(name), frame["scene"], frame["walker"]
    drawing = drawing_for(scene)(scene, Surface(pen, *size, em, theme))
    drawing.draw(frame["picture"], walker["s"])
    drawing.draw_moving(pen, walker)
    return pen

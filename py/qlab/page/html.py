"""The only code that writes HTML, for the build and the page alike. All text in it is escaped."""

from html import escape

from qlab.text.numbers import ONE_OVER_N, exact
from qlab.wire.card import Button
from qlab.wire.messages import Knob
from qlab.wire.prose import Node, is_safe_address, words_of

AVERAGING = (
    '<button id="averaging" data-part="settings" data-command="/alpha 1/n" aria-pressed="false" '
    'translate="no" title="Set α to 1/n, so that each value is the mean of its targets">'
    "1/n</button>"
)
MAX_DEPTH = 50  # more than a lesson's text can have
ELEMENTS = {
    "paragraph": "<p>{}</p>",
    "bullets": '<ul class="text-list">{}</ul>',
    "item": "<li>{}</li>",
    "code_block": '<pre class="text-code" tabindex="0" translate="no">{}</pre>',
    "strong": "<strong>{}</strong>",
    "em": "<em>{}</em>",
    "code": '<code translate="no">{}</code>',
}


def options_html(labels: dict[str, str]) -> str:
    return "".join(
        f'<option value="{escape(value)}"{_translation(label, value)}>{escape(label)}</option>'
        for value, label in labels.items()
    )


def paragraphs_html(paragraphs: list[Node]) -> str:
    return "".join(_node_html(node, MAX_DEPTH) for node in paragraphs)


def _node_html(node: str | Node, levels_left: int) -> str:
    """The node may be forged, so its value is checked or escaped too."""
    if isinstance(node, str):
        return escape(node)
    if not levels_left:
        return ""
    kind, value = node["kind"], escape(node.get("value", ""))
    inside = "".join([_node_html(part, levels_left - 1) for part in node["inside"]])
    match kind:
        case "command":
            text = escape(words_of(node))
            return f'<button class="run" data-command="{text}" translate="no">{text}</button>'
        case "term":
            return f'<a class="term" href="#glossary" data-command="/glossary {value}">{inside}</a>'
        case "link" if is_safe_address(value):
            new_tab = 'target="_blank" rel="noopener noreferrer"'
            return f'<a class="text-link" href="{value}" title="{value}" {new_tab}>{inside}</a>'
        case "numbers":
            return f'<ol class="text-list" start="{value}">{inside}</ol>'
        case "maths":  # static/js/formula.js sets it
            return f'<lab-formula data-latex="{value}" translate="no">${inside}$</lab-formula>'
        case "maths_block":
            display = 'class="display" tabindex="0" translate="no"'
            return f'<lab-formula data-latex="{value}" {display}>$${inside}$$</lab-formula>'
    return ELEMENTS.get(kind, "{}").format(inside)


def actions_html(buttons: list[Button]) -> str:
    """A lesson's buttons: each has words, and its command beside them, unless it is an answer."""
    return "".join(
        f'<button class="{_style(b["command"])}" data-command="{escape(b["command"])}">'
        f"<span>{escape(b['label'])}</span>{_command_html(b['command'])}</button>"
        for b in buttons
    )


def _style(command: str) -> str:
    return "" if command.startswith(("/answer ", "/lesson keep")) else "primary"


def _command_html(command: str) -> str:
    is_answer = command.startswith("/answer ")
    return "" if is_answer else f' <code translate="no">{escape(command)}</code>'


def _translation(label: str, typed: str) -> str:
    """A label that is also what a person would type stays as it is when the page is translated."""
    return ' translate="no"' if label == typed else ""


def knob_html(
    knob: Knob, command: str, value: float, slider: bool, prefix: str = "", part: str = ""
) -> str:
    """A slider, a number field or a switch, which sends `command value`. `prefix` is for its id."""
    setting = escape(knob["name"])
    name = prefix + setting
    common = f'id="set-{name}" data-setting="{setting}" data-send="{escape(command)}"'
    bounds = f'min="{exact(knob["low"])}" max="{exact(knob["high"])}" value="{exact(value)}"'
    label = f'<label for="set-{name}">{escape(knob["label"])}{" ↺" * knob["restarts"]}</label>'
    if knob["kind"] == "switch":
        control, slider = f'<input type="checkbox" {common}>', False
    elif slider:
        step = 1 if knob["kind"] == "whole" else 0.01
        text, averaging = slider_text(value, step == 1), AVERAGING if name == "alpha" else ""
        control = (
            f'{averaging}<output id="shown-{name}" aria-hidden="true">{text}</output>'
            f'<input type="range" {common} {bounds} step="{step}">'
        )
    else:
        steps = "1" if knob["kind"] == "whole" else "any"
        control = f'<input type="number" {common} {bounds} step="{steps}">'
    style = "knob slider" if slider else "knob"
    in_part = f' data-part="{part}"' if part else ""
    return f'<div class="{style}"{in_part} title="{escape(knob["help"])}">{label}{control}</div>'


def slider_text(value: float, whole: bool) -> str:
    if whole or value == ONE_OVER_N:
        return exact(value)
    return f"{value:.2f}" if round(value, 2) == value else f"{value:.3g}"

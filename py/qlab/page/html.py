"""The only code that writes HTML, for the build and the page alike. All text in it is escaped."""

from html import escape

from qlab.text.numbers import ONE_OVER_N, exact
from qlab.wire.messages import Button, Knob, Span

AVERAGING = (
    '<button id="averaging" data-part="settings" data-command="/alpha 1/n" aria-pressed="false" '
    'translate="no" title="Set α to 1/n, so that each value is the mean of its targets">'
    "1/n</button>"
)


def options_html(labels: dict[str, str]) -> str:
    return "".join(
        f'<option value="{escape(value)}"{_translation(label, value)}>{escape(label)}</option>'
        for value, label in labels.items()
    )


def paragraphs_html(paragraphs: list[list[Span]]) -> str:
    return "".join(f"<p>{''.join(map(span_html, spans))}</p>" for spans in paragraphs)


def span_html(span: Span) -> str:
    kind, text = span["kind"], escape(span["text"])
    if kind == "command":
        return f'<button class="run" data-command="{text}" translate="no">{text}</button>'
    if kind == "term":
        command = escape(f"/glossary {span['target']}")
        return f'<a class="term" href="#glossary" data-command="{command}">{text}</a>'
    if kind == "code":
        return f'<code translate="no">{text}</code>'
    return f"<{kind}>{text}</{kind}>" if kind in ("strong", "em") else text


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

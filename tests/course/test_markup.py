import json
import subprocess
import sys
import time

import pytest

from qlab.course import lessons
from qlab.course.markdown import parse
from qlab.course.markup import commands_in, facts_in, paragraph, paragraphs, plain
from qlab.page.html import paragraphs_html
from qlab.text.errors import LabError
from qlab.wire.checking import checked
from qlab.wire.prose import Node, nodes_in
from sitebuild import texts
from support import FIXTURES, ROOT, file

FACTS = {
    "gamma": 0.9,
    "goal": 1,
    "step": -1e-7,
    "prediction": r"**a** `/b` $c$ \d {goal} [[e]]",
}.get


def html(text):
    return paragraphs_html(paragraphs(text, FACTS))


def latex(text):
    return [node["value"] for node in nodes_in(paragraphs(text, FACTS)) if "maths" in node["kind"]]


def lesson(text):
    return f"title = 'A'\n[[step]]\ntext = 'One'\n[[step]]\ntext = {text}"


@pytest.mark.parametrize(
    "text",
    ["Q* and V*", "V*(s) = max Q*(s, a)", "2*3*4 and a * b * c", "snake_case, _a_ and __init__",
     "$5 and $10", "$5-$10", "5$ or 10$", "# One", "> 0", "---", "&amp;", r"C:\a\_b \* \\", "Q[s][a](x)",
     "[a]: https://example.org", "[a](javascript:alert(1))", "[a](data:text/html,x)", "[a](/here)",
     "[a](//example.org)", "[a](#lab)", "- " * 30 + "deep"],
)  # fmt: skip
def test_this_stays_as_it_is(text):
    assert html(text) == paragraphs_html([paragraph(text)])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "**Note:**this *and* **Q***",
            "<strong>Note:</strong>this <em>and</em> <strong>Q</strong>*",
        ),
        ("**V* is best** at *{gamma}*", "<strong>V* is best</strong> at <em>0.9</em>"),
        ("\n    one  \n      two\n\n        three\n    ", "one two</p><p>three"),
        (r"\$x\$", "$x$"),
    ],
)
def test_paragraphs_and_emphasis(text, wanted):
    assert html(text) == f"<p>{wanted}</p>"


@pytest.mark.parametrize("indent", ["", "    ", "\t"])
@pytest.mark.parametrize("start", ["\n{}", ""])
def test_the_terminal_prints_every_block_however_the_string_is_indented(indent, start):
    lines = ["Do:", "1. [this](https://a.org)", "   - <mailto:b@a.org>", "2. $x^2$", "```py", "if a:", "  b", "```"]  # fmt: skip
    text = start.format(indent) + f"\n{indent}".join(lines)
    wanted = "Do:\n1. this (https://a.org)\n   - mailto:b@a.org\n2. $x^2$\n    if a:\n      b"
    assert plain(text) == wanted


def test_a_numbered_list_keeps_its_first_number():
    assert 'start="3"><li><p>a</p></li><li><p>b' in html("3. a\n4. b")
    assert plain("3. a\n1. b") == "3. a\n4. b"


def test_a_line_of_a_formula_starts_no_list():
    assert latex("So\n$$\na\n+ b\n$$\nand $$c$$.") == ["a\n+ b", "c"]


@pytest.mark.parametrize(
    "source",
    [r"V^{\pi}", "x_{t}", r"\frac{a}{b}", "r_{goal}", "r^ {goal}", r"\text{step}", r"\frac{goal}{step}", "{x}"],
)  # fmt: skip
def test_the_braces_of_latex_are_not_facts(source):
    assert (latex(f"${source}$"), facts_in(f"${source}$")) == ([source], [])


def test_facts_are_filled_in_maths_and_inline_code_but_not_in_a_code_block():
    text = "$\\gamma = {gamma}$ $\\frac{{goal}}{2} \\cdot {step}$ `/gamma {gamma}` `{x}`\n```\n{seed}\n```"
    assert latex(text) == [r"\gamma = {0.9}", r"\frac{{1}}{2} \cdot {-1 \times 10^{-7}}"]
    assert plain(text, FACTS).endswith("/gamma 0.9 {x}\n    {seed}")
    assert facts_in(text) == ["gamma", "goal", "step"]


def test_a_value_is_never_read_as_markup():
    assert html("{prediction}") == paragraphs_html([paragraph(FACTS("prediction"))])
    assert "button" not in paragraphs_html(paragraphs("`{prediction}`", lambda name: "/reset"))
    assert latex("${prediction}$") == [r"\text{**a** `/b` \$c\$ \textbackslash{}d \{goal\} [[e]]}"]


def test_commands_are_found_in_lists_but_not_in_links_or_code_blocks():
    assert commands_in("- **`/a`**\n  - `/b` [`/c`](https://a.org)\n```\n`/d`\n```") == ["/a", "/b"]


@pytest.mark.parametrize(
    "unit",
    ["[", "[[", "[a](", "*a ", "**", "*a **b ", "`a``", "$", "$a ", "$$\n", "a\n$$b\n", "\\", "<", "- ", "1. a\n ", "{", "_ "],
)  # fmt: skip
def test_the_longest_text_is_quick(unit):
    began = time.process_time()
    html((unit * lessons.MAX_TEXT)[: lessons.MAX_TEXT])
    assert time.process_time() - began < 0.5


def test_a_forged_node_writes_nothing_of_its_own():
    attack = '"><img src=x>'
    kinds = "term", "link", "numbers", "maths", "maths_block", "command", "code_block"
    forged = [Node(kind=kind, inside=[attack], value=attack) for kind in kinds]
    forged.append(
        Node(kind="link", inside=["a"], value=f"https://a.org/{attack}".replace(" ", "/"))
    )
    assert "<img" not in paragraphs_html(forged)
    for address in ("javascript:alert(1)//https://a", " https://a", "httpſ://a", "data:,", ""):
        assert paragraphs_html([Node(kind="link", inside=["a"], value=address)]) == "a"
    with pytest.raises(LabError):
        checked({"kind": "em", "inside": [{"kind": "script", "inside": []}]}, Node, "A message")
    deep = paragraph("a")
    for _ in range(2000):
        deep = Node(kind="em", inside=[deep])
    assert paragraphs_html([deep]).count("<em>") == 50


@pytest.mark.parametrize(
    "text", ["'- a {gama}'", "'[{gama}](https://a.org)'", "'a'\nhint = '{gama}'"]
)
def test_an_unknown_fact_is_reported_with_its_step(lab, text):
    said = lab.refusal("/open", file=file("a.toml", lesson(text)))
    assert 'step 2: The lab has no fact called "gama"' in said


def test_an_unknown_fact_in_a_saved_labs_lesson_is_reported(lab):
    lab.open("a.toml", lesson("'{gamma}'"))
    saved = lab.download("/save").replace(b"{gamma}", b"{gama}")
    assert "no fact" in lab.refusal("/open", file=file("lab.json", saved))


@pytest.mark.parametrize(
    "source",
    [r"\theta", r"\beta", r"\frac{a}{b}", r"\text{a}", r"\rho", r"\nu", r"\nu_t", r"\nabla_w", r"\ne 0", r"\notin", r"\times", r"\right)"],
)  # fmt: skip
def test_latex_between_double_quotes_is_reported(lab, source):
    said = lab.refusal("/open", file=file("a.toml", lesson(f'"So ${source}$."')))
    assert f"step 2: {source[:3]}" in said
    assert "single quotes" in said
    assert lab.open("a.toml", lesson(json.dumps(f"So ${source}$."))).ok


def test_a_line_break_before_a_short_word_is_no_symbol(lab):
    assert lab.open("a.toml", lesson(r'"Uno\ne due costano $5.\nunder"')).ok


@pytest.mark.parametrize("name", lessons.LESSONS)
def test_a_built_in_lesson_names_only_real_facts_and_terms(name):
    lessons.for_each_step(lessons.read_lesson(lessons.builtin_text(name)), lessons.check_markup)


def test_what_the_build_parsed_is_what_the_parser_gives():
    parsed = json.loads(texts.FILE.read_bytes())
    assert len(parsed) > 100
    assert parsed == {text: parse(text) for text in parsed}


def test_built_in_lessons_need_no_parser_even_with_a_teachers_lesson_on_the_shelf(lab):
    lab.open("rich.toml", (FIXTURES / "rich-text.toml").read_bytes())
    lab("/lesson on-paper 2")
    script = """import json, sys; sys.path[:0] = "py", "tests"
from support import Session
lab = Session()
lab.lab.timeline = lab.lab.timeline._replace(shelf=tuple(json.load(sys.stdin)))
lab.reload()
lab("/lesson on-paper 2", "/answer 7", "/glossary agent", "/work")
print(lab.card["lessons"][-1]["title"], "markdown_it" in sys.modules)"""
    shelf = json.dumps(lab.lab.timeline.shelf)
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, input=shelf, text=True
    )
    assert printed == "Rich text False\n"

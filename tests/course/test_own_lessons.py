import json

import pytest

from qlab.course.glossary import look_up, terms
from qlab.course.goals import NUMBER_FACTS, WORD_FACTS
from qlab.course.markup import paragraphs
from qlab.page.html import paragraphs_html
from support import FIXTURES, Session, file

LESSON = (FIXTURES / "week-1.toml").read_text(encoding="utf-8")


def test_a_teachers_lesson_opens_from_a_file_and_travels_in_a_link(lab):
    assert lab.open("Week 1.toml", "\ufeff" + LESSON.replace("\n", "\r\n")).ok
    student = Session()
    student(lab("/share").data["link"], "/episode 30")
    assert student.card_text.startswith("After 30 episodes")
    assert "dashed line" in student("/answer 8").text
    assert student("/answer 12").data["step"] == 3


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('goal = "episodes >= 30"', "goal = episodes", "line 7"),
        ('"/episode 30"', "“/episode 30”", "straight quotes"),
        ("hint =", "hint\u00a0=", "Line 12 has a no-break space"),
        ("title =", "```toml\ntitle =", "Delete the lines that start with ```"),
        ("hint =", "hnit =", 'step 2 has an unknown key "hnit". Did you mean hint?'),
        ('text = "Well', '# "', 'step 3 has no "text"'),
        ('"/episode 30"', "30", "step 1, command should be text or a list"),
        ("/episode 30", "/epsiode 30", "step 1: There is no command /epsiode"),
        ("episodes >= 30", "episods >= 30", "step 1: The lab has no fact called"),
        ("episodes >= 30", "lots", "step 1: A goal reads like"),
        ("{shortest}", "{longest}", "step 2: The lab has no fact"),
        ("[[agent]]", "[[wizard]]", "step 1: The glossary has no"),
        ("/grid medium", "/save x", 'step 1: "/save x" cannot be part of a set-up'),
        ("/grid medium", "/grid huge", "step 1: /world takes"),
        ('hint = "Look', 'setup = "/cell Z99 wall"\nhint = "Look', "step 2: There is no cell"),
        ('hint = "Look', 'choices = ["8"]\nhint = "Look', "step 2: The answer is not one of"),
    ],
)
def test_a_mistake_is_reported_with_its_place(lab, old, new, words):
    assert words in lab.refusal("/open", file=file("a.toml", LESSON.replace(old, new)))


def test_text_cannot_inject_markup():
    html = paragraphs_html(paragraphs('<b>x</b> `/a "><i>` [[q|"><i>]] **<i>** *i<i>*'))
    assert "<b>" not in html
    assert "<i>" not in html
    assert html.count("&lt;i&gt;") == 5


@pytest.mark.parametrize(
    "word",
    ["Reinforcement learning", "agent", "reward", "Q-table", "bellman", "TD error", "γ", "learning rate",
     "epsilon greedy", "policy", "on-policy", "DQN", "planner", "predictor", "model", "sweeps", "backup",
     "policy iteration", "TD(0)", "Monte-Carlo", "bootstrapping", "n step", "traces", "first-visit", "RMS",
     "UCB", "prioritized sweeping", "REINFORCE", "baseline", "actor–critic", "softmax", "1/n", "Vπ", "Q*",
     "maximization bias", "wind", "seed", "bandit", "explore", "exploit", "λ"],
)  # fmt: skip
def test_the_glossary_has(word):
    assert len(look_up(word)["text"]) > 100


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ('"view = arrow"', '"view = arrow" can never hold. Did you mean arrows?'),
        ('"grid = clif"', "Did you mean cliff?"),
        ('"agent = qlearning"', "Did you mean q-learning?"),
        ('"optimal = true"', "optimal is yes or no"),
        ('"follow = best"', "follow is random, optimal"),
        ('"alpha < 1/n"', "can never hold"),
        ('["alpha = 1/n", "epsilon_min > 0", "rms < 0.1", "settled = no"]', None),
        ('"gamma > 1"', "gamma is a number from 0 to 1"),
        ('"episodes = 2.5"', "a whole number"),
        ('["episodes > 5", "episodes < 6"]', "can never hold"),
        ('["view = q", "view = path"]', "can never hold"),
        ('["gamma > 0.5", "gamma < 0.5001", "view != q", "next_s = A7", "agent = my-agent"]', None),
    ],
)
def test_a_goal_that_can_never_hold_is_reported(lab, goal, words):
    reply = lab.open("a.toml", LESSON.replace('"episodes >= 30"', goal))
    assert reply.ok == (words is None)
    assert words is None or ("step 1: The goal" in reply.text and words in reply.text)


@pytest.mark.parametrize("word", ["theta", "beta", "frac", "rho", "nabla", "alpha", "upsilon"])
def test_a_backslash_between_double_quotes_is_reported(lab, word):
    text = f"What is \\{word}?"
    assert "single quotes" in lab.refusal(
        "/open", file=file("a.toml", f'title = "A"\n[[step]]\ntext = "{text}"')
    )
    for quoted in (f"'{text}'", json.dumps(text)):
        assert lab.open("a.toml", f'title = "A"\n[[step]]\ntext = {quoted}').ok
        assert lab.card_text == text


def test_typed_tabs_and_line_breaks_are_not_mistaken_for_backslashes(lab):
    assert lab.open("a.toml", 'title = "A"\n[[step]]\n\ttext = """\n\tone\\n\\nnext\ttwo"""').ok


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ('"0.5"', [".5", "0.50", "0,5", "1/2", "50%"], ["0.6"]),
        ("12", ["12 steps", "12.", "12.0 Moves"], ["13 steps"]),
        ('"12 steps"', ["12", "12 step"], ["12 episodes"]),
        ('"{shortest}"', ["8 steps"], ["9"]),
        ('"Top  right"', ["top right."], ["top", "2"]),
    ],
)
def test_an_answer_is_taken_as_people_type_it(lab, answer, right, wrong):
    lab.open("a.toml", f'title = "A"\n[[step]]\ntext = "?"\nanswer = {answer}')
    for typed in right + wrong:
        assert lab("/lesson restart", f"/answer {typed}").data["correct"] == (typed in right)


def test_each_name_in_the_glossary_finds_its_own_entry():
    for term in terms():
        assert all(look_up(name) == term for name in (term["title"], *term["names"])), term


@pytest.mark.parametrize("agent", ["td", "value-iteration", "reinforce"])
@pytest.mark.parametrize("world", ["small", "walk"])
def test_every_fact_has_a_value_with_every_kind_of_agent(lab, agent, world):
    text = "|".join(f"{{{fact}}}" for fact in NUMBER_FACTS + WORD_FACTS)
    lab.open("a.toml", f'title = "A"\n[[step]]\ntext = "{text}"')
    lab(f"/world {world}", f"/agent {agent}", "/alpha 1/n", "/episode 2")
    values = dict(zip(NUMBER_FACTS + WORD_FACTS, lab.card_text.split("|"), strict=True))
    assert (values["alpha"], values["agent"], values["episodes"]) == ("1/n", agent, "2")
    assert values["sweeps"] == ("2" if agent == "value-iteration" else "0")


def test_a_step_size_of_1_over_n_is_no_number_to_a_goal_or_an_answer(lab):
    steps = 'text = "1"\ngoal = "alpha < 0.3"', 'text = "2"\nanswer = "{alpha}"'
    lab.open("a.toml", 'title = "A"' + "".join(f"\n[[step]]\n{step}" for step in steps))
    assert lab("/alpha 1/n", "/status").data["lesson"]["step"] == 1
    lab.open("week-2.toml", (FIXTURES / "week-2.toml").read_text(encoding="utf-8"))
    assert not lab("/lesson week-2 4", "/answer 0").data["correct"]
    assert lab("/answer 1/n").data["correct"]


@pytest.mark.parametrize("by", ["a reload", "a saved lab"])
def test_a_stored_lesson_whose_name_is_now_built_in_opens_whole(lab, by):
    lab.open("older.toml", LESSON), lab("/episode 30")
    if by == "a reload":
        index, *texts = lab.lab.timeline.shelf
        shelf = index.replace('"older"', '"td-or-mc"'), *texts
        lab.lab.timeline = lab.lab.timeline._replace(shelf=shelf)
        lab.reload()
    else:
        saved, lab = lab.download("/save").replace(b'"older"', b'"td-or-mc"'), Session()
        assert lab.open("lab.json", saved).ok
    assert lab.shelf.lesson_text("own-td-or-mc") == LESSON
    assert lab.status["lesson"] == {"name": "own-td-or-mc", "step": 2, "matches": True}
    assert lab("/lesson td-or-mc").data["step"] == 1


def test_explore_stays_finished_for_whoever_finished_its_first_seven_steps(lab):
    saved = json.loads((FIXTURES / "lab-format-1.json").read_text(encoding="utf-8"))
    saved["course"]["reached"]["explore"] = 7
    assert lab.open("lab.json", json.dumps(saved)).ok
    assert next(e["done"] for e in lab.card["lessons"] if e["name"] == "explore")
    assert lab("/lesson explore").data["matches"]
    assert "ten-armed testbed" in lab.card_text

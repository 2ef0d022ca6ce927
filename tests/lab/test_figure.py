"""/figure as a command. tests/course/test_figures.py has what each figure claims."""

import csv
import io
import json

import pytest
from PIL import Image

from qlab.course.figures import FIGURES, find, recipe_of
from qlab.lab.grammar import COMMANDS, command_name
from qlab.lab.saving.figures import UNREADABLE
from qlab.lab.views.frames import Framer
from qlab.terminal.pictures import picture_file
from qlab.text.errors import LabError
from qlab.wire.checking import checked
from qlab.wire.messages import Frame
from qlab.wire.packing import packed
from support import Session, edit, perform

QUICK = "/figure example 6.2 runs=3"


def shown(session):
    return checked(Framer().changes(session.lab), Frame, "A frame")


def table(session):
    text = session.download("/export compare").decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_the_list_has_a_command_for_each_figure():
    reply = Session()("/figure")
    assert [found["name"] for found in reply.data["figures"]] == list(FIGURES)
    assert len(FIGURES) == 19
    assert "/figure example 6.5: SARSA in the windy gridworld" in reply.text


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("6.5", "6.5"),
        ("Figure 6,5", "6.5"),
        ("fig. 6-5", "6.5"),
        ("12 6", "12.6"),
        ("Example 6.5", "example 6.5"),
        ("ex6.2", "example 6.2"),
        ("6.2", "example 6.2"),
        ("figure 6.6.", "example 6.6"),
    ],
)
def test_a_number_is_found_however_it_is_typed(typed, name):
    assert find(typed) == name


def test_an_unknown_number_names_near_ones():
    with pytest.raises(
        LabError, match=r"no Figure 8\.3\. The nearest are /figure 8\.2, /figure 8\.4"
    ):
        find("8.3")
    with pytest.raises(LabError, match=r"no Example 4\.3\. The nearest are /figure 4\.3"):
        find("example 4.3")


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("cliff", "takes a number"),
        ("runs=5", "takes a number"),
        ("6.5 runs=0", "runs"),
        ("6.5 runs=", "runs"),
        ("6.5 runs=10000", "2,?000"),
        ("6.5 seed=-1", "seed"),
        ("6.5 alpha=0.5", "/figure 6.5 setup"),
        ("3.2 runs=5", "not a mean over runs"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(typed, complaint):
    with pytest.raises(LabError, match=complaint):
        raise LabError(Session().refusal(f"/figure {typed}"))


def test_every_command_of_a_figure_only_changes_the_lab_or_compares():
    for name in FIGURES:
        setup = recipe_of(name)["setup"]
        assert all(COMMANDS[command_name(line)].in_setup for line in setup), name


@pytest.mark.parametrize("command", [QUICK, "/figure 2.2 runs=2 seed=7", "/figure 8.5 runs=1"])
def test_the_typed_commands_give_the_same_numbers_in_any_lab(command):
    made = Session()(command).data
    used, series, values = Session(), [], []
    used("/world lake", "/agent sarsa", "/epsilon 0.5", "/set q0 3", "/seed 4", "/episode 3")
    for line in made["commands"]:
        data = used(line).data
        series += data.get("series", [])
        values.append(data.get("values") or used.status.get("v"))
    numbers = [(s["label"], s["x"], s["y"]) for s in made["series"]]
    assert numbers == [(s["label"], s["x"], s["y"]) for s in series] != []
    assert all(picture["values"] in values for picture in made["pictures"])


def test_a_figure_ignores_the_users_lab_and_leaves_it_alone():
    session = Session()
    session.apply(edit("mine").replace("max(", "min("))
    session("/world bias", "/alpha 0.9", "/episode 5")
    before, shelf = session.experiment, session.everything[1]
    reply = session("/figure 6.5 runs=3")
    assert reply.data == Session()("/figure 6.5 runs=3").data
    assert (session.experiment, session.everything[1]) == (before, shelf)
    assert "You have edited q-learning." in reply.text
    assert "This uses 3 runs, and the book uses 10,000." in reply.text
    assert "edited" not in session("/figure 3.2").text


def test_setting_up_is_one_change_and_suggests_the_next_command():
    session = Session()
    session("/world lake", "/episode 3")
    before = session.experiment
    reply = session("/figure 6.5 runs=3 seed=5 setup")
    [effect] = reply.effects
    typed = session(effect["data"]).data["series"]
    made = Session()("/figure 6.5 runs=3 seed=5").data["series"]
    assert [series["y"] for series in typed] == [series["y"] for series in made]
    session("/undo", "/undo")
    assert session.experiment == before


def test_it_is_kept_as_a_comparison_is():
    session = Session()
    session("/compare sarsa runs=2 episodes=2", QUICK)
    figure, rows = shown(session)["figure"], table(session)
    assert shown(session)["comparison"] is None
    assert shown(session.reload())["figure"] == figure
    other = Session()
    assert other.open("lab.json", session.download("/save")).ok
    assert (shown(other)["figure"], table(other)) == (figure, rows)
    session("/undo")
    assert shown(session)["comparison"]
    assert shown(session)["figure"] is None
    assert "chart now shows Example 6.2" in session("/redo").text
    assert "/figure" not in session.download("/export script").decode()


def test_stopping_keeps_what_is_finished():
    session = Session()
    reply = session.attempt("/figure 6.5", stop_after=7)
    assert reply.ok
    assert not reply.data["finished"]
    assert [series["runs"] for series in reply.data["series"]] == [4, 3]
    assert "stopped early" in shown(session)["figure"]["notes"][0]


def test_stopping_at_once_keeps_the_earlier_figure():
    session = Session()
    session("/figure 3.2")
    assert "Nothing has changed" in session.attempt("/figure 5.1", stop_after=0).text
    assert shown(session)["figure"]["name"] == "3.2"


def test_a_picture_is_drawn_while_it_is_learned_and_dropped_if_it_is_stopped():
    session, notes = Session(), ["", ""]
    for _ in perform(session.lab, {"text": "/figure 5.1"}):
        if "episodes so far" not in notes[1]:
            notes = [panel["note"] for panel in session.lab.figure()["panels"]]
        else:
            session.lab.stopping = True
    assert ["world" in panel for panel in shown(session)["figure"]["panels"]] == [True, False]


def test_the_spreadsheet_has_every_number_with_its_axes():
    session = Session()
    made = session(QUICK).data
    rows = [row for row in table(session) if row["series"] == "TD, α=0.05"]
    assert [float(row["y"]) for row in rows] == made["series"][0]["y"]
    assert (rows[0]["x_axis"], rows[0]["x"], rows[0]["runs"]) == ("episode", "1", "3")
    assert rows[0]["figure"] == made["title"]
    session("/figure 3.5")
    assert {row["x"]: row["best_actions"] for row in table(session)}["A2"] == "up right"
    assert session("/export figure csv").data["file"] == "figure-3.5.csv"


def test_the_terminal_draws_it():
    session = Session(draw=picture_file)
    session("/figure 4.3")
    assert Image.open(io.BytesIO(session.download("/export figure"))).width > 1900


def saved_with(change):
    session = Session()
    session("/figure 4.3")
    document = json.loads(session.download("/save"))
    change(document["comparison"]["figure"])
    return json.dumps(document)


@pytest.mark.parametrize(
    "change",
    [
        lambda figure: figure.pop("panels"),
        lambda figure: figure.update(panels=[]),
        lambda figure: figure.update(name="../x"),
        lambda figure: figure.update(across=0),
        lambda figure: figure.update(commands=["/reset\n/work delete mine"]),
        lambda figure: figure["panels"][0]["chart"]["lines"][0].update(y="!"),
        lambda figure: figure["panels"][0]["chart"]["lines"][0].update(y=packed([1])),
        lambda figure: figure["panels"][0]["chart"]["axes"].update(y_range=[1, 1]),
        lambda figure: figure["panels"][0]["chart"]["axes"].update(x_range=[-9e307, 9e307]),
    ],
)
def test_a_damaged_figure_is_refused(change):
    reply = Session().open("lab.json", saved_with(change))
    assert not reply.ok
    assert "damaged" in reply.text


@pytest.mark.parametrize(
    "change", [{"new_part": 1}, {"shades": "!"}, {"ticks": ["0"], "columns": 0}]
)
def test_a_picture_that_is_damaged_or_in_another_releases_form_costs_only_itself(change):
    session = Session()
    text = saved_with(lambda figure: figure["panels"][1]["world"]["picture"].update(change))
    assert session.open("lab.json", text).ok
    chart, picture = shown(session)["figure"]["panels"]
    assert (len(chart["chart"]["lines"]), picture["note"]) == (4, UNREADABLE)

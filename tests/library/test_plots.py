"""plot(), and the terminal's /export of the same charts."""

import sys
from io import BytesIO

import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

import qlab
from qlab.terminal.pictures import picture_file
from support import Session

TITLED = r"title: $\nosuch$ <b>/S..G"


def test_a_comparison_is_drawn_on_the_axes_that_are_given():
    result, ax = qlab.compare("sarsa", "river", 3, 4, alpha=[0.1, 0.5]), Figure().add_subplot()
    assert result.plot(ax=ax) is ax
    assert ax.lines[1].get_ydata() == pytest.approx(result[1].returns.mean(axis=0))
    assert [text.get_text() for text in ax.get_legend().get_texts()] == result.labels
    sweep = result.plot("sweep", ax=Figure().add_subplot())
    assert (sweep.get_xlabel(), [*sweep.lines[0].get_xdata()]) == ("alpha", [0.1, 0.5])
    with pytest.raises(ValueError, match="'steps'"):
        result.plot("step", ax=ax)


def test_a_run_shows_each_episode_and_no_goal_where_there_is_none():
    run = qlab.train("sarsa", "jumps", 12)
    ax = run.plot(ax=Figure().add_subplot())
    mean, dots = ax.lines
    assert dots.get_ydata().tolist() == run.returns.tolist()
    assert mean.get_ydata()[-1] == pytest.approx(run.returns[2:].mean())


def test_a_planners_errors_have_a_log_axis_and_a_share_is_a_percentage():
    ax = qlab.train("value-iteration", "small", sweeps=12).plot(ax=Figure().add_subplot())
    key = [text.get_text() for text in ax.get_legend().get_texts()]
    assert (ax.get_yscale(), ax.get_xlabel()) == ("log", "sweep")
    assert key == ["largest error", "largest change"]
    ax = qlab.compare("sarsa", "bias", 2, 3, y="left").plot(ax=Figure().add_subplot())
    assert ax.yaxis.get_major_formatter()(0.5) == "50%"


def test_the_terminal_writes_each_format_and_a_title_stays_text():
    lab = Session(draw=picture_file)
    lab(f"/map {TITLED}", "/episode 3", "/compare sarsa dyna-q runs=2 episodes=3")
    assert Image.open(BytesIO(lab.download("/export curve"))).size == (1600, 920)
    assert lab.download("/export chart a.pdf").startswith(b"%PDF")
    with rc_context({"svg.fonttype": "none"}):
        svg = lab.download("/export chart a.svg").decode()
    for text in r"$\nosuch$ &lt;b&gt;", "dyna-q", "episode":
        assert f">{text}</text>" in svg


@pytest.mark.parametrize(("world", "text"), [("cliff", "q-learning on cliff"), ("racing", "warm")])
def test_the_terminal_exports_the_worlds_picture(world, text):
    lab = Session(draw=picture_file)
    assert lab(f"/world {world}").ok and lab.download("/export grid").startswith(b"\x89PNG")
    with rc_context({"svg.fonttype": "none"}):
        assert text in lab.download("/export grid a.svg").decode()


def test_without_matplotlib_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in Session(draw=picture_file).refusal("/export curve")
    with pytest.raises(ImportError, match="pip install matplotlib"):
        qlab.train("sarsa", "small", 1).plot()

"""Plays each lesson to its end, and checks what it claims."""

import json
from functools import cache
from statistics import mean

import pytest

from qlab.analysis.jobs import run_job
from qlab.course.lessons import LESSONS, builtin_text, is_reading, read_lesson
from qlab.lab.lessons import tutor
from qlab.lab.lessons.proofreading import proofread
from qlab.running.loading import builtin_source
from qlab.text.numbers import short
from qlab.wire.prose import nodes_in, words_of
from qlab.world.exact.solver import solve
from qlab.world.routes import policy_path
from qlab.world.textbook import builtin_world
from support import STOCK, Session, qlab


@pytest.fixture(autouse=True)
def each_run_once(monkeypatch):
    """A job is a pure function, and a lesson's later comparisons repeat many runs."""

    def once(job, group):
        return json.loads(result_of(json.dumps([job, group])))

    monkeypatch.setattr("support.run_job", once)


@cache
def result_of(job_and_group):
    return json.dumps(run_job(*json.loads(job_and_group)))


class Student:
    def __init__(self, lesson):
        self.lab = Session()
        self.lab(f"/lesson {lesson}")

    @property
    def view(self):
        return self.lab.card

    @property
    def text(self):
        return self.lab.card_text

    def do(self, *commands):
        """Completes one step, by default with the commands that it suggests."""
        assert len(self.text) <= 300
        step, reading = self.lab.shelf.course.step, is_reading(tutor.current_step(self.lab.lab))
        buttons = ["/next"] if reading else [button["command"] for button in self.view["actions"]]
        reply = self.lab(*(commands or buttons))
        here = self.lab.shelf.course.here
        assert (here["reached"], here["waived"], self.view["matches"]) == (step + 1, [], True)
        return reply

    def series(self):
        data = self.do().data
        return data["series"], data

    def finish(self):
        assert "You have finished" in self.do().text


def final(series, key="mean_return"):
    return mean(series[key][-len(series[key]) // 5 :])


def values(lab):
    return [max(row) for row in lab.state.table()]


@pytest.mark.parametrize("name", LESSONS)
def test_its_title_and_commands_are_sound(name):
    proofread(builtin_text(name), [])
    assert read_lesson(builtin_text(name))["title"] == LESSONS[name]


@pytest.mark.parametrize("seed", range(1, 11))
def test_a_world_of_your_own(seed):
    student = Student("your-world")
    lab = student.lab
    student.do("/code world", "/answer 0.5")
    assert student.do().data["policy"] == {"cool": ["fast"], "warm": ["slow"], "overheated": []}
    student.do("/answer c")
    lab(f"/seed {seed}")
    own = builtin_world("my-world").replace("gamma = 0.9", "gamma = 0.95").replace("10", "12")
    lab.apply_world(own), student.do()
    assert student.do().data["policy"]["tired"] == ["rest"]
    student.do()
    assert student.do().data["optimal"]
    assert lab("/set luck 0.5", "/lesson setup", "/code world").data["source"] == own
    student.finish()


def test_a_lesson_runs_the_original_of_a_world_that_was_edited(lab):
    own = builtin_world("racing").replace("-10", "10")
    lab("/world racing"), lab.apply_world(own)
    assert "original code of racing" in lab("/lesson your-world").text
    assert lab("/solve").data["start_value"] == pytest.approx(15.5)
    assert (lab.lab.file_of("world").shown, lab.shelf.course.here["waived"]) == (own, [])


@pytest.mark.parametrize("seed", range(1, 41))
def test_the_tour(seed):
    student = Student("tour")
    lab = student.lab
    lab(f"/seed {seed}")
    student.do()
    assert student.do().data["new"] == -0.02
    student.do()
    green = sum(value > 0 for value in values(lab))
    student.do()
    assert sum(value > 0 for value in values(lab)) >= max(green, 8)
    assert mean(lab.status["lengths"][-50:]) < 9.7
    student.do(), student.do(), student.do()
    assert values(lab)[20] < 0
    assert student.do().data["steps"] == 8
    student.do(), lab(f"/seed {seed}"), student.do()
    student.do("/world maze", *["/episode 20"] * 3), student.do()
    student.finish()


@pytest.mark.parametrize("gamma", [0.4, 0.47, 0.6])
@pytest.mark.parametrize("seed", range(1, 11))
def test_the_tour_is_true_of_any_gamma_that_it_accepts(gamma, seed):
    student = Student("tour")
    student.lab(f"/seed {seed}", *["/next"] * 5)
    for value in (0.8, 0.5, gamma):
        student.lab.attempt(f"/gamma {value}", gesture="drag")
    assert f"multiplies a reward by {gamma}," in student.text
    student.do()
    assert values(student.lab)[20] < 0 < values(student.lab)[3]
    assert student.do().data["steps"] == 8


def test_the_tour_moves_on_by_any_means(lab):
    lab("/move up")
    assert lab.shelf.course.step == 2
    lab(*["episodes 5"] * 4, "/step 2000", "/help", "/VIEW arrows", "/set gamma 50%")
    assert lab.shelf.course.step == 6


def test_be_the_agent():
    student = Student("be-the-agent")
    lab = student.lab
    student.do(
        *(
            f"/move {move}"
            for move in [
                "down",
                "down",
                "right",
                "right",
                "up",
                "right",
                "up",
                "up",
                "right",
                "right",
            ]
        )
    )
    assert sum(value > 0 for value in values(lab)) == 1
    assert not lab("/answer None").data["correct"]
    student.do("/answer b"), student.do(), student.do(), student.do()
    assert student.do().data["outcome"] == "goal"
    assert "The shortest route takes 14 steps" in student.text
    assert [v for v in sorted(set(values(lab))) if v][-3:] == [0.25, 0.5, 1]
    student.finish()


@pytest.mark.parametrize("seed", range(1, 61))
def test_on_paper_the_numbers_shown_give_the_right_answer(seed):
    student = Student("on-paper")

    def predict(alpha):
        bold = [words_of(n) for n in nodes_in(student.view["paragraphs"]) if n["kind"] == "strong"]
        old, future = map(float, bold[1:])
        reward = float(student.text.split("be paid ")[1].split(". ")[0])
        answer = round(old + alpha * (reward + 0.9 * future - old), 3)
        assert not student.lab(f"/answer {answer + 0.003:.3f}").data["correct"]
        student.do(f"/answer {answer}")
        step = student.do().data
        assert (step["action"], step["new"]) == (bold[0], pytest.approx(answer, abs=0.001))

    student.do(f"/seed {seed}")
    predict(0.5)
    student.do("/answer 0,75")
    predict(0.1)
    student.finish()


def test_explore_or_exploit():
    student = Student("explore")
    student.do("/answer a"), student.do()
    status = student.lab.status
    assert sorted(status["tries"][1][1]) == [0, 0, 0, 100]
    assert mean(status["returns"]) == pytest.approx(3, abs=0.3)
    (_, some, much), data = student.series()
    assert (final(some), final(much)) == pytest.approx((5.8, 5.2), abs=0.12)
    assert (data["winner_training"], much["optimal_share"] > 0.7) == (some["label"], True)
    student.do("/answer b")
    assert final(student.series()[0][1]) > 5.85
    assert final(student.series()[0][1]) > 5.85
    student.do(), student.do(), student.do("/answer about")
    assert student.lab.status["settings"]["alpha"] == "1/n"
    shares = [final(series, "y") for series in student.series()[0]]
    assert shares == pytest.approx([1 / 3, 0.75, 0.8], abs=0.02)
    student.finish()


@pytest.mark.parametrize("seed", [1, 77])
def test_policy_iteration_or_value_iteration(seed):
    student = Student("two-planners")
    lab = student.lab

    def work():
        """The sweeps and the backups until the values had settled."""
        sweeps = lab.state.run.settled()[0]
        return sweeps, sum(lab.state.run.history.lengths[:sweeps])

    lab(f"/seed {seed}")
    assert student.do().data["distance"] < 1e-6
    student.do("/answer a"), student.do(*["/iterate"] * 4)
    assert (work(), lab.state.run.rms() < 1e-9) == ((3, 10_700), True)
    student.do("/answer b")
    assert student.do().data["policy_settled"] == 7
    assert (work(), len(lab.state.run.world.states)) == ((27, 2484), 23)
    student.do("/answer 92")
    assert student.do().data["distance"] < 1e-6
    assert work() == (7, 1334)
    student.finish()
    lab("/reset", "/world lake", "/agent policy-iteration", "/iterate 10")
    backups = work()[1]
    assert lab("/agent value-iteration", "/iterate 400") and work()[1] > backups


def first_episode_changes(student):
    student.do()
    run = student.lab.state.run
    visited = {s for s in run.world.states if sum(run.tries[s])}
    return {s for s in run.world.states if run.value(s) != 0.5}, visited


@pytest.mark.parametrize("seed", range(1, 21))
def test_td_or_monte_carlo_in_one_run(seed):
    student = Student("td-or-mc")
    student.lab(f"/seed {seed}"), student.do("/answer 1/2")
    assert student.lab.state.run.rms() == pytest.approx(0.236, abs=5e-4)
    assert first_episode_changes(student)[0] in ({1}, {5})
    student.do()
    assert f"Your error is now {short(student.lab.state.run.rms())}." in student.text
    student.do("/answer 0.55")
    changed, visited = first_episode_changes(student)
    assert (changed, len(changed) >= 3) == (visited, True)


@pytest.mark.parametrize("seed", [1, 9999])
def test_td_or_monte_carlo_over_many_runs(seed):
    student = Student("td-or-mc")
    student.lab(f"/seed {seed}", *["/next"] * 6)
    td_slow, td_fast, mc_slow, mc_fast = (final(s, "y") for s in student.series()[0])
    assert (td_slow < 0.75 * mc_slow, td_fast < 0.75 * mc_fast) == (True, True)
    td, mc = (final(s, "y") for s in student.series()[0])
    assert mc < td / 2
    student.do()
    one, four, many = (final(s, "y") for s in student.series()[0])
    assert four < 0.85 * min(one, many)
    student.finish()


@pytest.mark.parametrize("seed", [1, 500])
def test_wind(seed):
    student = Student("wind")
    lab = student.lab
    lab(f"/seed {seed}")
    student.do("/answer 0.35"), student.do(*["/iterate"] * 3)
    solved = student.do().data
    assert (solved["values"][4][0], solved["trap_chance"]) == pytest.approx((0.132, 0.02), abs=5e-4)
    world = lab.state.run.world
    path = policy_path(world, solve(world, 0.9).policy.__getitem__).states
    assert all(s // 5 in (0, 4) or s % 5 in (0, 4) for s in path)
    student.do("/answer b"), student.do()
    assert (
        max(lab.state.run.history.estimates[-300:]) - min(lab.state.run.history.estimates[-300:])
        > 0.05
    )
    assert "alpha" in student.do().data["reasons"]
    (fixed, shrinking), _ = student.series()
    assert max(fixed["greedy_value"], 0.122) < shrinking["greedy_value"]
    assert shrinking["optimal_share"] <= 0.1
    student.finish()
    table = lab("/epsilon 0.3", "/set alpha_decay 0.998", "/episode 10000") and values(lab)
    assert values(lab("/episode 10000") and lab) == pytest.approx(table, abs=1e-6)


@pytest.mark.parametrize("seed", range(1, 21))
def test_rewards_gone_wrong(seed):
    student = Student("rewards")
    student.lab(f"/seed {seed}")
    student.do("/answer a")
    assert student.do().data["outcome"] == "trap"
    assert student.lab("/policy").data["steps"] == 4
    why = student.do()
    assert (why.data["reasons"], "-3.439" in why.text) == (["optimal", "trap"], True)
    student.do("/answer 2")
    assert student.do().data["outcome"] == "loop"
    assert "loops" in Session()("/set step 0.11", "/solve").text
    assert "reaches the goal" in Session()("/set step 0.09", "/solve").text
    student.do("/answer 0.1")
    student.finish()


@pytest.mark.parametrize("seed", [1, 500])
def test_the_cliff(seed):
    student = Student("cliff")
    student.lab(f"/seed {seed}")
    assert student.do().data["steps"] == 13
    student.do("/answer sarsa")
    (q, sarsa), data = student.series()
    assert (final(q), final(sarsa), len(sarsa["path"]) - 1) == pytest.approx(
        (-50, -27, 17), rel=0.08
    )
    assert data["winner_greedy"] == "q-learning"
    student.do("/answer q")
    series, data = student.series()
    assert (data["winner_training"], final(series[2])) == (
        "expected-sarsa",
        pytest.approx(-21, abs=1),
    )
    student.finish()


def test_planning():
    student = Student("planning")
    student.do()
    assert sum(value > 0 for value in values(student.lab)) <= 2
    student.do()
    assert sum(value > 0 for value in values(student.lab)) > 20
    series, data = student.series()
    assert data["winner_training"] is None
    near_best = [next(i for i, n in enumerate(s["mean_length"], 1) if n < 25) for s in series]
    assert near_best == pytest.approx([25, 5, 3], rel=0.35)
    student.do(), student.do("/answer usually")
    series, data = student.series()
    assert data["winner_training"] == data["winner_greedy"] == "dyna-q-plus"
    assert [final(s, "mean_length") for s in series] == pytest.approx([18, 12], abs=1.2)
    student.finish()


def test_from_table_to_network():
    student = Student("network")
    student.do("/answer one")
    before = student.lab.state.table()
    student.do()
    pairs = zip(sum(before, []), sum(student.lab.state.table(), []), strict=True)  # noqa: RUF017
    assert sum(old != new for old, new in pairs) >= 80
    assert student.do().data["steps"] == 8
    student.do()
    (frozen, chasing), _ = student.series()
    assert frozen["optimal_share"] > 0.5 > chasing["optimal_share"]
    assert max(frozen["mean_value"][-30:]) < 1 < max(chasing["mean_value"])
    student.do("/answer a")
    (replay, neither), _ = student.series()
    assert final(replay) > final(neither) + 1
    assert neither["optimal_share"] < 0.5
    student.finish()


def test_write_it_yourself():
    student = Student("write-it")
    for exercise, source in (
        ("epsilon-greedy", STOCK),
        ("q-learning", STOCK),
        ("sarsa", builtin_source("sarsa")),
    ):
        step = student.view["count"]
        assert not student.lab("/check").data["passed"]
        student.lab.apply(source)
        assert student.view["count"] == step
        assert student.do(f"/check {exercise}").data["passed"]
        if exercise == "q-learning":
            assert student.do().data["steps"] == 8
            student.do()
    student.finish()
    assert set(student.lab.shelf.names("agent")) == {
        "my-epsilon-greedy",
        "my-q-learning",
        "my-sarsa",
    }


def test_progress_is_kept_and_the_lab_is_set_up_again(lab):
    lab("/lesson rewards", "/answer a", "/next", "/lesson cliff")
    assert lab("/lesson rewards").data["step"] == 3
    assert lab("/policy").data["outcome"] == "trap"
    assert lab("/lesson back", "/policy", "/next").data["step"] == 3


def test_the_terminal_shows_a_lesson_once_asked():
    assert "golden goal" not in qlab("run", "/step").stdout
    assert "Try: /step" in qlab("run", "/lesson tour", "/next").stdout


def test_skipping_shows_what_the_step_would_have(lab):
    assert "13 steps" in lab("/lesson cliff", "/next").text
    assert "sarsa wins" in lab("/next", "/next").text
    assert lab("/lesson rewards", "/answer a", "/lesson cliff").data["step"] == 4
    assert lab.shelf.course.here["prediction"] == ""


def test_a_step_is_not_completed_in_another_set_up(lab):
    lab("/lesson cliff", "/grid small", "/episode 500", "/policy")
    assert lab.shelf.course.step == 0

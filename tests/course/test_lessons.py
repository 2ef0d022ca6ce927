"""Plays each lesson to its end, and checks what it claims."""

from statistics import mean

import pytest

from qlab.agents.loading import builtin_source
from qlab.analysis.policy import policy_path
from qlab.analysis.solver import solve
from qlab.course.lessons import LESSONS, builtin_lesson, is_reading
from qlab.lab import tutor
from support import STOCK, Session, qlab


class Student:
    def __init__(self, lesson):
        self.lab = Session()
        self.lab(f"/lesson {lesson}")

    @property
    def view(self):
        return tutor.view(self.lab.lab)

    @property
    def text(self):
        return " ".join(span["text"] for part in self.view["paragraphs"] for span in part)

    def do(self, *commands):
        """Completes one step, by default with the commands that it suggests."""
        view = self.view
        reading = is_reading(tutor.current_step(self.lab.state.course))
        reply = self.lab(*(commands or (["/next"] if reading else view["commands"])))
        assert self.lab.state.course.reached[view["name"]] == view["step"]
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
    tutor.check_commands(builtin_lesson(name), Session().lab)
    assert builtin_lesson(name)["title"] == LESSONS[name]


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
    student.finish()


def test_the_tour_moves_on_by_any_means(lab):
    lab("/move up")
    assert lab.state.course.step == 2
    lab(*["episodes 5"] * 4, "/step 2000", "/help", "/VIEW arrows", "/set gamma 50%")
    assert lab.state.course.step == 6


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
    assert "the shortest is 14" in student.text
    assert [v for v in sorted(set(values(lab))) if v][-3:] == [0.25, 0.5, 1]
    student.finish()


@pytest.mark.parametrize("seed", range(1, 61))
def test_on_paper_the_numbers_shown_give_the_right_answer(seed):
    student = Student("on-paper")

    def predict(alpha):
        bold = [
            s["text"] for part in student.view["paragraphs"] for s in part if s["kind"] == "strong"
        ]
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


@pytest.mark.parametrize("seed", [1, 500, 7000])
def test_explore_or_exploit(seed):
    student = Student("explore")
    student.lab(f"/seed {seed}")
    student.do("/answer a"), student.do()
    assert sorted(student.lab.status["tries"][1][1]) == [0, 0, 0, 100]
    (_, some, much), data = student.series()
    assert (final(some), final(much)) == pytest.approx((5.8, 5.2), abs=0.12)
    assert (data["winner_training"], much["optimal_share"] > 0.7) == (some["label"], True)
    student.do("/answer b")
    assert final(student.series()[0][1]) > 5.85
    assert final(student.series()[0][1]) > 5.85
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
    assert "loops" in student.lab("/set step 0.11", "/solve").text
    assert "reaches the goal" in student.lab("/set step 0.09", "/solve").text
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
    series, _ = student.series()
    near_best = [next(i for i, n in enumerate(s["mean_length"], 1) if n < 25) for s in series]
    assert near_best == pytest.approx([25, 5, 3], rel=0.35)
    student.do(), student.do("/answer usually")
    series, _ = student.series()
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
        step = student.view["step"]
        assert not student.lab("/check").data["passed"]
        student.lab.apply(source)
        assert student.view["step"] == step
        assert student.do(f"/check {exercise}").data["passed"]
        if exercise == "q-learning":
            assert student.do().data["steps"] == 8
            student.do()
    student.finish()
    assert set(student.lab.state.code) == {"my-epsilon-greedy", "my-q-learning", "my-sarsa"}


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
    assert lab("/lesson rewards", "/answer a", "/lesson cliff").data["step"] == 3
    assert lab.state.course.prediction == ""


def test_a_step_is_not_completed_in_another_set_up(lab):
    lab("/lesson cliff", "/grid small", "/episode 500", "/policy")
    assert lab.state.course.step == 0

import pytest


@pytest.mark.parametrize(
    ("commands", "reason"),
    [
        ([], "untrained"),
        (["/episode 200"], "optimal"),
        (["/map S.#G", "/episode 5"], "unreachable"),
        (["/set cap 5", "/episode 50"], "cap"),
        (["/grid random 21", "/set cap 200", "/episode 3"], "never-found"),
        (["/grid maze", "/step 30"], "untried"),
        (["/slip 0.3", "/alpha 0.9", "/episode 300"], "alpha"),
        (["/set step -1", "/episode 100"], "trap"),
        (["/set step 0.2", "/episode 100"], "loop"),
        (["/episode 3"], "wrong-move"),
    ],
)
def test_why(lab, commands, reason):
    assert reason in lab(*commands, "/why").data["reasons"]


def test_alpha_is_not_blamed_for_an_agent_that_has_none(lab):
    assert "does not use α" in lab("/agent dqn", "/slip 0.3", "/alpha 0.9").text
    assert "alpha" not in lab("/episode 2", "/why").data["reasons"]


def test_it_blames_nothing_without_evidence(lab):
    assert lab("/episode 200", "/why").data["reasons"] == ["optimal"]
    reasons = lab("/grid lake", "/alpha 0.1", "/episode 300", "/why").data["reasons"]
    assert not {"trap", "loop", "alpha", "cap", "unreachable"} & set(reasons)


def test_its_figures_show_the_gap_and_its_advice_helps(lab):
    verdict = lab("/grid maze", "/gamma 0.3", "/episode 3", "/why").text.splitlines()[0]
    worth, best = verdict.split("worth ")[1].removesuffix(".").split("; V* is ")
    assert float(worth) < float(best)
    assert (
        "Lower what the loop pays, or raise the goal's"
        in lab("/reset", "/set step 0.2", "/why").text
    )

import io
import json

import pytest

from qlab.terminal import script
from support import STOCK, Session, agent_source, qlab, replies

HANG = "while True:\n    try:\n        pass\n    except:\n        pass"


def test_json_has_a_line_for_each_command_and_a_failure_exits_1():
    done = qlab("run", "/step", "/nonsense", "--json", "/episode", "3", "/status")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [(line["command"], line["ok"]) for line in lines] == [
        ("/step", True), ("/nonsense", False), ("/episode 3", True), ("/status", True),
    ]  # fmt: skip
    assert set(lines[0]) == {"command", "ok", "reply", "data"}
    assert lines[3]["data"] == Session()("/episode 3", "/status").data


def test_a_script_on_standard_input_and_the_grid_as_text():
    done = qlab(
        "run", stdin="\ufeff# a comment\r\n/map S.#/..G\r\n\r\n/episode 50\r/γ\r\n/policy\r\n"
    )
    assert done.returncode == 0
    assert done.stdout.rstrip().splitlines()[-1].split()[-2:] == ["→", "G"]


def test_map_and_code_files(tmp_path):
    (tmp_path / "m.csv").write_bytes("\ufeffS;;\r\n;#;G\r\nstep: −0,5;;\r\n".encode())
    source = STOCK.replace("r + gamma", "2 * r + gamma") + "        print('hello')\n"
    (tmp_path / "my_agent.py").write_bytes(b"\xef\xbb\xbf" + source.replace("\n", "\r\n").encode())
    step, _, status = replies(
        "--map", "m.csv", "--code", "my_agent.py", "/step", "/reset", "/status", cwd=tmp_path
    )
    assert (step["data"]["reward"], step["data"]["new"]) == (-0.5, -0.5)
    assert status["data"]["settings"]["agent"] == "my-agent"


@pytest.mark.parametrize("option", ["--map", "--code"])
def test_after_a_bad_file_no_command_gives_another_labs_numbers(tmp_path, option):
    (tmp_path / "bad").write_text("def (")
    for name in ("bad", "missing"):
        assert [line["ok"] for line in replies(option, name, "/step", "/status", cwd=tmp_path)] == [
            False
        ] * 2


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (STOCK, None),
        (STOCK.replace("gamma * ", ""), "γ is left out"),
        ("def (", "SyntaxError"),
        (agent_source(HANG), "no step for 5 seconds"),
        (agent_source(above=HANG), "no step for 5 seconds"),
        (agent_source("os._exit(0)", "import os"), "crashed"),
    ],
    ids=range(6),
)
def test_a_teacher_gets_a_verdict_whatever_the_homework_does(tmp_path, source, words):
    (tmp_path / "homework.py").write_text(source, encoding="utf-8")
    [line] = replies("--code", "homework.py", "/check q-learning", cwd=tmp_path)
    assert line["data"]["passed"] == (words is None)
    assert words is None or words in line["data"]["findings"][0]


def test_an_endless_loop_fails_its_command_and_the_next_one_runs(tmp_path):
    (tmp_path / "a.py").write_text(agent_source("while True: pass"))
    step, status = replies("--code", "a.py", "/step", "/status", cwd=tmp_path)
    assert (step["ok"], "5 seconds" in step["reply"], status["ok"]) == (False, True, True)


def test_a_comparison_does_not_depend_on_the_number_of_processes():
    command = "/compare q-learning sarsa runs=9 episodes=40"
    found = [replies("--workers", n, "/slip 0.1", command)[1]["data"] for n in (1, 3)]
    assert found[0] == found[1] == Session()("/slip 0.1", command).data


def test_a_runaway_agent_fails_its_own_series_only(tmp_path):
    (tmp_path / "stuck.py").write_text(agent_source("sum(range(10**11))"))
    [line] = replies("--code", "stuck.py", "/compare stuck sarsa runs=20 episodes=5", cwd=tmp_path)
    assert [(series["runs"], bool(series["error"])) for series in line["data"]["series"]] == [
        (0, True),
        (20, False),
    ]


def test_files_are_written_and_read_and_code_in_them_needs_the_flag(tmp_path):
    (tmp_path / "a.py").write_text(STOCK + "\nopen('ran', 'w').close()\n")
    saved = replies(
        "--code", "a.py", "/episode 5", "/save", "/save", "/episode 5", "/status", cwd=tmp_path
    )
    assert [line["data"] for line in saved[1:3]] == [{"file": "lab.json"}, {"file": "lab-2.json"}]
    (tmp_path / "ran").unlink()
    assert "--trust-code" in replies("/open lab.json", cwd=tmp_path)[0]["reply"]
    assert not (tmp_path / "ran").exists()
    opened = replies("--trust-code", "/open lab.json", "/episode 5", "/status", cwd=tmp_path)
    assert opened[-1]["data"] == saved[-1]["data"]
    assert "Cannot write" in replies("/save no/such/folder", cwd=tmp_path)[0]["reply"]


def test_text_from_a_file_cannot_send_escape_codes(tmp_path):
    (tmp_path / "a.py").write_text(agent_source("print('\\x1b[2Jgone')"))
    output = qlab("run", "--code", "a.py", "/step", cwd=tmp_path).stdout
    assert "gone" in output
    assert "\x1b" not in output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_script_in_any_encoding_from_a_file_or_standard_input(tmp_path, monkeypatch, encoding):
    data = "\n/map S.G\r\n# José\r\n/set step –2\r\n/step\r\n".encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert list(script.from_lines(script.input_lines())) == ["/map S.G", "/set step –2", "/step"]
    (tmp_path / "s.txt").write_bytes(data)
    *_, step, status = replies("--script", "s.txt", "status", stdin="/nonsense", cwd=tmp_path)
    assert (step["data"]["reward"], status["data"]["map"]) == (-2, ["S.G"])


def test_a_script_that_cannot_be_read_runs_nothing(tmp_path):
    done = qlab("run", "--script", "missing.txt", "/step", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Cannot read missing.txt")


def test_a_command_that_git_bash_made_a_path_is_shown_without_its_slash():
    git = "C:/Program Files/Git"
    *errors, good = replies(
        f"{git}/policy", f"{git}/episode", 3, "D:/work/Git/map S./.G", "episode", 3
    )
    assert all(not e["ok"] and e["reply"].startswith("Git Bash changed") for e in errors)
    assert [e["reply"].partition("qlab run ")[2] for e in errors] == [
        '"policy"', '"episode 3"', '"map S./.G"',
    ]  # fmt: skip
    assert good["data"]["episodes"] == 3


@pytest.mark.parametrize("quoting", ["", "> ", ">> ", "> > "])
def test_a_link_that_mail_broke_and_quoted_opens(quoting):
    sender = Session()
    link = "https://example.org/" + sender("/map S#/.G", "/episode 3", "/share").data["link"]
    mailed = "".join(f"{quoting}{link[i : i + 70]}\r\n" for i in range(0, len(link), 70))
    for opened, status in (replies(mailed, "status"), replies(stdin=mailed + "status\n")):
        assert opened["ok"]
        assert status["data"]["q"] == sender.status["q"]


def test_a_link_that_is_cut_off_does_not_take_the_next_command_with_it():
    assert list(script.from_lines(["#lab=eJw", "/step", "#lab=eJw"])) == [
        "#lab=eJw", "/step", "#lab=eJw",
    ]  # fmt: skip

"""`snecheck guard`: the worker process, saved findings and bad usage."""

import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from guard_faulty import report_of
from guard_right import by_vertices
from places import FIXTURES, SUPPORT

RIGHT = f"{SUPPORT / 'guard_right.py'}:by_vertices"
PURE_ONLY = f"{SUPPORT / 'guard_faulty.py'}:pure_only"


@pytest.fixture
def solver(cli, tmp_path, monkeypatch):
    """Guard a right solver that first runs the given lines."""
    monkeypatch.setattr("snecheck.guard.guard_run.STALL_SECONDS", 0.1)
    monkeypatch.setattr("snecheck.guard.diagnosis.SHRINK_SECONDS", 0.3)
    monkeypatch.setattr("snecheck.guard.guard_run.WARM_UP_SECONDS", 1)
    (tmp_path / "code").mkdir()
    shutil.copy(SUPPORT / "guard_right.py", tmp_path / "code" / "sibling.py")

    def write(lines):
        (tmp_path / "code" / "my-solver.py").write_text(
            "import ctypes, os, signal, sys, time\n"
            "from sibling import by_vertices\nprint('hello')\n"
            f"def solve(leader, follower):\n    {lines}\n    return by_vertices(leader, follower)\n"
        )

    def run(lines, *options):
        write(lines)
        return cli(
            "guard", "solver", "code/my-solver.py:solve", "--json", "--examples", 12, *options
        )

    run.write = write
    return run


def test_noise_does_not_reach_the_report_and_nothing_is_written(solver, tmp_path):
    noise = (
        "print('{'); os.write(1, b'\\x80' * 99999); os.write(2, b'x'); ctypes.CDLL(None).puts(b'c')"
    )
    outcome = solver(f"{noise}; sys.stdin.read(); os.read(0, 9); os.chdir('/')")
    assert (outcome.code, outcome.json["verdict"], outcome.json["cases"]) == (0, "pass", 12)
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "code",
        "my-solver.py",
        "sibling.py",
    ]


def test_the_worker_starts_once(solver, tmp_path):
    solver("open('pids', 'a').write(f'{os.getpid()} '); len(leader) < 3 or sys.exit()")
    assert len(set((tmp_path / "pids").read_text().split())) == 1


@pytest.mark.parametrize(
    ("line", "kind", "says"),
    [
        ("sys.exit(0)", "exited", "sys.exit(0)"),
        ("os._exit(0)", "exited", "exit status 0"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "exited", "Segmentation fault"),
        ("raise KeyboardInterrupt('\\x1b[2J')", "raised", "KeyboardInterrupt at my-solver.py:5"),
        ("[0 for _ in iter(int, 1) if 0]", "hung", "0.3 s"),
        ("sum(range(10**15))", "hung", "0.3 s"),  # in C, where no signal handler runs
        ("return object(), {1: 2}", "invalid", "object"),
        ("return [float('inf')] * len(leader), 0", "invalid", "infinity"),
    ],
)
def test_misbehaviour_is_a_finding(solver, line, kind, says):
    outcome = solver(f"if len(leader) == 1: {line}", "--timeout", 0.3, "--examples", 30)
    [finding] = outcome.json["findings"]
    assert (outcome.code, finding["kind"]) == (1, kind)
    assert says in finding["message"]


def test_shrinking_a_hang_does_not_wait_the_whole_timeout_each_time(solver, monkeypatch):
    monkeypatch.setattr("snecheck.guard.diagnosis.SHRINK_SECONDS", 60)
    hang = "open('began', 'a').write('x'); time.sleep(0.9); "
    hang += "open('waited', 'a').write('x'); signal.pause()"
    [finding] = solver(f"if len(leader) == 1: {hang}", "--timeout", 1, "--examples", 30).json[
        "findings"
    ]
    assert finding["game"]["payoffs"] == [[["0"]]] * 2 and "in 1 s" in finding["message"]
    assert len(Path("began").read_text()) > len(Path("waited").read_text()) == 3


def test_a_slow_first_call_is_no_hang_even_in_a_new_worker(solver):
    compiles = "hasattr(solve, 'ready') or time.sleep(0.4); solve.ready = True"
    assert solver(compiles, "--timeout", 0.2).code == 0
    crashes_once = "len(leader) > 1 or os.path.exists('x') or (open('x', 'w'), os._exit(1))"
    report = solver(f"{compiles}; {crashes_once}", "--timeout", 0.2, "--examples", 30).json
    assert ([finding["kind"] for finding in report["findings"]], report["failed"]) == (
        ["exited"],
        1,
    )


def test_a_call_that_is_slow_just_once_is_no_hang(solver):
    once = "len(leader) > 1 or os.path.exists('x') or (open('x', 'w'), time.sleep(9))"
    assert solver(once, "--timeout", 0.3, "--examples", 30).code == 0 and Path("x").exists()


def test_the_time_limit_holds_off_the_main_thread(monkeypatch):
    monkeypatch.setattr("snecheck.guard.guard_run.STALL_SECONDS", 0)

    def loops(leader, follower):
        while len(leader) == 1:
            pass
        return by_vertices(leader, follower)

    before = threading.active_count()
    with ThreadPoolExecutor(1) as threads:
        report = threads.submit(report_of, "solver", loops, timeout=0.2, examples=30).result(60)
    assert [finding.kind for finding in report.findings] == ["hung"]
    assert threading.active_count() <= before


def test_junit_names_are_unique(solver):
    solver(
        "len(leader) == 1 and 1 / 0; len(leader) == 3 and [][0]; len(leader) == 2 and {}[0]",
        "--junit",
        "r.xml",
        "--examples",
        30,
    )
    names = [case.get("name") for case in ElementTree.parse("r.xml").iter("testcase")]
    assert len(set(names)) == len(names) == 3


def test_an_edited_test_is_kept_and_another_is_renewed(cli, tmp_path):
    command = "guard", "solver", PURE_ONLY, "--examples", 30
    cli(*command)
    [test] = tmp_path.glob("snecheck-findings/*.py")
    cli(*command, "--tolerance", "1e-5")
    assert "tolerance=1e-05" in test.read_text()
    test.write_text(edited := test.read_text() + "# mine\n")
    for _ in range(2):
        assert cli(*command).code == 1 and test.read_text() == edited


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_sigterm_leaves_no_worker_and_no_file(tmp_path):
    os.mkfifo(tmp_path / "pid")
    (tmp_path / "s.py").write_text(
        "import os\ndef solve(a, b):\n"
        "    with open('pid', 'w') as pipe: pipe.write(str(os.getpid()))\n    sum(range(10**15))"
    )
    command = [
        sys.executable,
        "-m",
        "snecheck",
        "guard",
        "solver",
        "s.py:solve",
        "--junit",
        "r.xml",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as guard:
        worker = int((tmp_path / "pid").read_text())
        guard.terminate()
    assert guard.returncode == 143 and not psutil.pid_exists(worker)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pid", "s.py"]


@pytest.mark.parametrize("line", ["return [1] + [0] * (len(leader) - 1), 0", "os._exit(0)"])
def test_the_saved_test_fails_until_the_code_is_fixed(solver, tmp_path, line):
    solver(f"if len(leader) > 1: {line}", "--timeout", 1)
    saved = min(tmp_path.glob("snecheck-findings/*.py"))
    [name] = [line[4:-1] for line in saved.read_text().splitlines() if line.startswith("def test_")]
    saved.write_text(f"{saved.read_text()}\nif __name__ == '__main__':\n    {name}\n")
    assert subprocess.run([sys.executable, "-B", saved], capture_output=True).returncode == 1
    solver.write("pass")
    assert subprocess.run([sys.executable, "-B", saved], capture_output=True).returncode == 0


def test_saved_tests_tell_files_of_the_same_name_apart(cli, tmp_path):
    tests = []
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "plan.py").write_text("def plan(r, p, discount): return None")
        report = cli("guard", "planner", f"{folder}/plan.py:plan", "--examples", 1, "--json").json
        tests.append(report["findings"][0]["test"] + "test_planner_invalid()")
    (tmp_path / "old" / "plan.py").write_text(
        "import snecheck\ndef plan(r, p, discount): raise snecheck.Skip"
    )
    exec(tests[0], {})
    with pytest.raises(AssertionError, match="returned None"):
        exec(tests[1], {})


def test_saved_findings_are_replayed_first(cli, tmp_path):
    first = cli("guard", "solver", PURE_ONLY, "--examples", 30, "--out", "a/b", "--junit", "r.xml")
    assert "likely fault: pure-only" in first.out
    assert "pure-only" in ElementTree.parse(tmp_path / "r.xml").find(".//failure").text
    again = cli("guard", "solver", PURE_ONLY, "--examples", 1, "--out", "a/b", "--json").json
    assert (again["verdict"], again["replayed"]) == ("fail", 1)
    fixed = cli("guard", "solver", RIGHT, "--examples", 1, "--out", "a/b", "--json").json
    assert (fixed["verdict"], fixed["replayed"]) == ("pass", 1)


def test_a_finding_of_version_1_is_read_and_a_later_one_refused(cli, tmp_path):
    saved = json.loads((FIXTURES / "v1" / "guard-finding.json").read_text())
    path, target = tmp_path / "guard-learner-old.json", f"{SUPPORT / 'guard_faulty.py'}:bonus_form"
    path.write_text(json.dumps(saved))
    report = cli("guard", "learner", target, "--examples", 1, "--out", ".", "--json").json
    assert (report["verdict"], report["replayed"]) == ("fail", 1)
    for change, says in [({"version": 3}, "later snecheck"), ({"steps": [[[9]]]}, "steps")]:
        path.write_text(json.dumps(saved | change))
        outcome = cli("guard", "learner", target, "--out", ".")
        assert outcome.code == 2
        assert says in outcome.err and path.name in outcome.err


def test_the_findings_of_version_2_are_replayed(cli):
    for path in (FIXTURES / "v2").glob("guard-*.json"):
        saved = json.loads(path.read_text())
        shutil.copy(path, ".")
        options = ["--types", 2] * ("prior" in saved["game"])
        target = f"{SUPPORT / 'guard_faulty_wider.py'}:{saved['target'].rpartition(':')[2]}"
        report = cli(
            "guard",
            saved["guard"],
            target,
            *options,
            "--examples",
            1,
            "--out",
            ".",
            "--json",
            "--known",
            saved["fault"],
        ).json
        assert report["known"][saved["fault"]] >= 1 + bool(saved["plain"])
    assert len(list(Path().glob("*.json"))) == 3


def test_the_suggested_flags_pass(cli):
    command = "guard", "learner", f"{SUPPORT / 'guard_right.py'}:pooled", "--examples", 10
    flags = cli(*command, "--json").json["passes_with"]
    assert cli(*command, *flags.split()).code == 0


def test_a_package_is_imported_by_file_or_by_name(cli, tmp_path):
    (tmp_path / "pack").mkdir()
    shutil.copy(SUPPORT / "guard_right.py", tmp_path / "pack" / "__init__.py")
    (tmp_path / "pack" / "inner.py").write_text("from . import by_vertices as solve")
    for target in ("pack/inner.py:solve", "pack.inner:solve"):
        assert cli("guard", "solver", target, "--examples", 3).code == 0


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("def solve(:", "SyntaxError"),
        ("import os; os._exit(0)", "exit status 0"),
        ("other = 1", "no attribute 'solve'"),
        ("def solve(game): ...", "must take 2 arguments"),
    ],
)
def test_a_function_that_cannot_be_imported_is_bad_input(cli, tmp_path, source, says):
    (tmp_path / "broken.py").write_text(source)
    outcome = cli("guard", "solver", "broken.py:solve")
    assert (outcome.code, outcome.out) == (2, "")
    assert says in outcome.err


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["solver", "missing.py:f"], "no such file"),
        (["solver", "solver.py"], "FILE.py:FUNCTION"),
        (["solver", RIGHT, "--examples", 0], "examples"),
        (["solver", RIGHT, "--tolerance", "nan"], "tolerance"),
        (["solver", RIGHT, "--timeout", 0], "timeout"),
        (["solver", RIGHT, "--timeout", "inf"], "timeout"),
        (["solver", RIGHT, "--tolerance", "1e400"], "tolerance"),
        (["solver", RIGHT, "--max-size", "1e400"], "max-size"),
        (["solver", RIGHT, "--complete"], "--complete does not apply"),
        (["solver", RIGHT, "--out", __file__], "not a folder"),
        (["solver", RIGHT, "--junit", SUPPORT / "guard_right.py"], "already uses"),
        (["learner", RIGHT, "--cap", "tall"], "cap: expected paper or H"),
        (["learner", RIGHT, "--ridge", "1e-9"], "ridge"),
        (["learner", RIGHT, "--followers", -1], "followers"),
    ],
)
def test_bad_usage(cli, arguments, says):
    outcome = cli("guard", *arguments)
    assert outcome.code == 2
    assert says in outcome.err

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import chdir
from copy import copy
from functools import partial
from pathlib import Path

import psutil
import pytest

import snecheck
from snecheck.properties.campaign import cluster

LEMMA = """
import time
from hypothesis import strategies as st
from snecheck import AtMost, claim

@claim(over=st.tuples(st.integers(0, 10**6), st.integers(0, 10**6)))
def small(case):
    with open("calls.log", "a") as log:
        log.write(".")
    time.sleep(0.001)
    return AtMost(min(case), case[1] + 1)
"""
COMMAND = ["check", "lemma.py", "--examples", "1000", "--effort", "0", "--json"]


@pytest.fixture
def lemma(cli):
    Path("lemma.py").write_text(LEMMA)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The result of the command when nothing disturbs it."""
    with chdir(tmp_path_factory.mktemp("whole")):
        Path("lemma.py").write_text(LEMMA)
        return snecheck.check("lemma.py", examples=1000, effort=0).to_dict()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finished_shards():
    """Those of drawn cases; the attempt at a proof is kept too."""
    return sum(path.read_text().count(", 200, 0, null]") for path in Path("out").glob("shards-*"))


def test_one_seed_gives_one_result_whatever_the_workers(lemma):
    options = {"examples": 210, "effort": 100}
    alone = snecheck.check("lemma.py", **options).to_dict()
    assert alone["claims"][0]["cases"] == 210
    assert snecheck.check("lemma.py", jobs=10**400, **options).to_dict() == alone
    assert snecheck.check("lemma.py", seed=2, **options).to_dict()["claims"] != alone["claims"]


HANGING = """
from snecheck import AtMost, Fault, claim
from snecheck.strategies import sizes

@claim(n=sizes(1, 9))
def hangs(n):
    return AtMost(0, 9**9**9**9 if n == 7 else 1)

@claim(n=sizes(1, 9), catches=[Fault("for ever", step=0)])
def ends(n, step=1):
    while n > 0:
        n -= step
    return AtMost(n, 1)
"""


def test_a_case_that_never_returns_is_shown_and_the_other_claims_go_on(cli):
    Path("hanging.py").write_text(HANGING)
    options = ["check", "hanging.py", "--timeout", 1, "--examples", 1000, "--effort", 0]
    options += ["--jobs", 1]
    outcome = cli(*options)
    assert outcome.code == 3 and "n = 7" in outcome.out and "within 1 s" in outcome.out
    assert [line.split()[1] for line in outcome.out.splitlines()[1:3]] == ["inconclusive", "holds"]
    outcome = cli(*options, "--faults")
    assert outcome.code == 3 and "inconclusive" in outcome.out


def test_a_strategy_that_never_returns_is_stopped_too(cli):
    endless = "sizes(1, 9).map(lambda n: 9**9**9**9 if n == 7 else n), catches"
    code = HANGING.replace("sizes(1, 9), catches", endless).replace("step=0", "step=2")
    Path("hanging.py").write_text(code)
    (fault,) = snecheck.check("hanging.py", timeout=1, faults=True).faults
    assert fault.outcome == "inconclusive"


@pytest.mark.parametrize("stop", ["interrupt", "kill", "lose a worker"])
def test_a_stopped_campaign_resumes_to_the_same_result(cli, lemma, whole, stop):
    command = [sys.executable, "-m", "snecheck", *COMMAND, "--jobs", "2", "--out", "out"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
    ) as run:
        wait_until(finished_shards)
        children = psutil.Process(run.pid).children()
        if stop == "interrupt":
            os.killpg(run.pid, signal.SIGINT)
        else:
            workers = [child for child in children if "_serve" in " ".join(child.cmdline())]
            (run if stop == "kill" else workers[0]).kill()
        _, err = run.communicate()
    assert run.returncode == {"interrupt": 130, "kill": -9, "lose a worker": 3}[stop]
    assert b"Traceback" not in err

    def gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, children)))
    kept = finished_shards()
    with next(Path("out").glob("shards-*")).open("a") as journal:
        journal.write('\n["a line cut sho')
    Path("calls.log").unlink()
    assert cli(*COMMAND, "--jobs", 1, "--out", "out").json == whole
    assert 0 < Path("calls.log").stat().st_size == 1000 - 200 * kept


def test_kept_shards_are_not_reused_once_the_lemma_changes(cli, lemma):
    options = ["check", "lemma.py", "--examples", 50, "--effort", 0, "--out", "out"]
    assert cli(*options).code == 0
    Path("lemma.py").write_text(LEMMA.replace("case[1] + 1", "0"))
    assert cli(*options).code == 1
    assert json.loads(next(Path("out").glob("small-*.json")).read_text())["claim"] == "small"


def test_a_dask_cluster_gives_the_same_result_though_a_worker_is_lost(lemma, whole, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    ) as local:
        command = [sys.executable, "-m", "snecheck", *COMMAND, "--out", "out"]
        with subprocess.Popen(
            [*command, "--scheduler", local.scheduler_address], stdout=subprocess.PIPE
        ) as run:
            wait_until(finished_shards)
            os.kill(local.workers[0].pid, signal.SIGKILL)
            out, _ = run.communicate()
    assert run.returncode == 0 and json.loads(out) == whole


def test_a_cluster_that_is_empty_or_on_another_version_gets_a_message(cli, lemma, monkeypatch):
    distributed = pytest.importorskip("distributed")
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **places) as local:
        command = [*COMMAND, "--scheduler", local.scheduler_address]
        monkeypatch.setattr(cluster, "PATIENCE", 0)
        outcome = cli(*command)
        assert outcome.code == 3 and "no worker" in outcome.err
        for answer, message in (("other", "another version"), (None, "lacks this version")):
            monkeypatch.setattr(cluster, "_probe", lambda answer=answer: partial(copy, answer))
            outcome = cli(*command)
            assert outcome.code == 2 and message in outcome.err


@pytest.mark.parametrize(
    "options",
    [
        ["--examples", 0],
        ["--examples", "1e400"],
        ["--effort", -1],
        ["--timeout", 0],
        ["--jobs", "x"],
        ["--out", "lemma.py"],
        ["--html", "lemma.py"],
        ["--scheduler", "nonsense://"],
    ],
)
def test_bad_options_exit_2(cli, lemma, options):
    outcome = cli("check", "lemma.py", *options)
    assert outcome.code == 2 and "Traceback" not in outcome.err
    assert Path("lemma.py").read_text() == LEMMA

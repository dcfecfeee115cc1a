"""The manual's examples run, and print what it shows."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def shows(line, output):
    if re.match(r"\S+ +(printed|repaired) ", line):  # its counts depend on Hypothesis's version
        line = re.sub(r"(?<= )[0-9][0-9. ]*", "...", line)
    pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
    return any(re.search(pattern, " ".join(each.split())) for each in output.splitlines())


def test_a_line_that_is_not_printed_is_noticed():
    assert shows("a  ... c", "x\na b c") and not shows("a ... d", "a b c\nd")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCKS.search(p.read_text())], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "manual"}
    for language, block in BLOCKS.findall(page.read_text()):
        if language == "python":
            before = dict(namespace)
            exec(compile(block, str(page), "exec"), namespace)
            for name, test in list(namespace.items()):
                if name.startswith("test_") and test is not before.get(name):
                    test()
            continue
        for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = session.splitlines()
            line = command.replace("snecheck ", f"{shlex.quote(sys.executable)} -m snecheck ", 1)
            done = subprocess.run(line, shell=True, capture_output=True, text=True)
            output = done.stdout + done.stderr
            assert "Traceback" not in output and (done.returncode < 2 or shown), output
            assert not [each for each in shown if each.strip() and not shows(each, output)], output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []

"""What people read about claims: the terminal, `explain`, LaTeX, the page and notebooks."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from places import FIXTURES, ROOT

import snecheck
from snecheck import AtMost, claim
from snecheck.reports import typesetting
from snecheck.reports.check_text import case_lines
from snecheck.reports.typesetting import as_html, as_latex, as_plain
from snecheck.strategies import games, policies, sizes

OWN = FIXTURES / "v2" / "own"
HOSTILE = [
    r"\input{/etc/passwd} $\input{x}$ ^^5cinput $^^5cinput$ % # & _ ~ { | [ ] \\ \end{document}",
    r"$\text{<script>alert(1)</script>}$ <b> $\href{javascript:x}{y}$ $a<b$ $5 and $6",
    r"$x^1^2$ ${$ $}{$ $\left($ $\right)$ $\frac$ $\frac1$ $x_$ $\hat$ $\sqrt$ $a\$",
    r"$\text{a_b}$ $\big$",
    "é ß ε ≤ Я 中 \x1b \x00 \ud800 \n\n $ε ≤ é$",
]


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"$\frac{a+b}{2} \le \sqrt{d}$", "((a+b)/2) ≤ √(d)"),
        (r"$\sum_{k=1}^K x_k y$", "∑_(k=1)^K x_k y"),
        (r"$\|\phi\|_2 \ge \log(1 + K)$", "‖ϕ‖_2 ≥ log (1 + K)"),
        ("it costs $5 and $6", "it costs $5 and $6"),
        (r"$\unknown x$", r"$\unknown x$"),
    ],
)
def test_a_formula_keeps_its_meaning_in_the_terminal(latex, plain):
    assert as_plain(latex) == plain


@pytest.mark.parametrize("text", HOSTILE[:-1])
def test_text_stays_text_in_html(text):
    tree = ElementTree.fromstring(f"<p>{as_html(text)}</p>")
    assert all("MathML" in node.tag and "href" not in node.attrib for node in [*tree.iter()][1:])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
def test_the_latex_compiles_whatever_the_text(cli):
    fragments = [cli("explain", "C.33", "--latex").out, *map(as_latex, HOSTILE)]
    fragments += [cli("explain", path, "--latex").out for path in OWN.glob("*.json")]
    assert r"\begin{tabular}" in fragments[0] and r"\mu" in fragments[0]
    takes = {"left": r"(x\right)", "right": None, "sqrt": "{x}"}
    for command in typesetting._KNOWN:
        if (
            arguments := takes.get(command, "(" if "big" in command.lower() else "{A}{b}")
        ) is not None:
            fragments.append(as_latex(f"$\\{command}{arguments}$"))
            assert fragments[-1].startswith("$")
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    Path("all.tex").write_text("\n\n".join([preamble, *fragments, r"\end{document}"]))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]


def test_a_game_and_a_policy_are_labelled_tables():
    rewards = [[[[[1, 2], [3, 4]]] * 2], [[[[5, 6], [7, 8]]] * 2]]
    game = snecheck.Game.from_arrays(rewards, [[[[1, 0], ["1/4", "3/4"]]] * 2], start=1)
    policy = [[[[1, 0], [0, 1]]], [[[0, 1], [0, 1]]]]
    lemma = claim("it", cases=[{"G": game, "pi": policy}])(lambda: False)
    saved = snecheck.check(lemma)["it"].counterexample
    lines = [" ".join(line.split()) for line in case_lines(saved, first_step=1)]
    assert lines[:2] == [
        "G: 1 step, 2 states, starting from x = 1",
        "h x a b leader's reward follower's reward P(x' = 0) P(x' = 1)",
    ]
    assert lines[3:5] == ["1 0 0 1 2 6 1 0", "1 0 1 0 3 7 1/4 3/4"]
    assert lines[10:14] == ["pi, leader's policy", "h x a = 0 a = 1", "1 0 1 0", "1 1 0 1"]


def test_a_nearby_game_is_shown_by_its_changes():
    lines = list(case_lines(json.loads((OWN / "of_games.json").read_text())))
    start = lines.index("  N: as M, but for these rows")
    assert [line.split() for line in lines[start + 2 : start + 4]] == [
        ["0", "1", "0", "0", "3/4", "1/4"],
        ["pi"],
    ]


def test_a_large_case_is_cut_short_and_says_so():
    lemma = claim("it", G=games(horizon=4, states=20, followers=0), pi=policies("G"))(lambda: False)
    lines = list(case_lines(snecheck.check(lemma, examples=1, effort=0)["it"].counterexample))
    assert "the first part" in lines[0] and len(lines) < 330


def test_the_four_examples_hold_and_say_what_was_tried(cli):
    lemmas = ROOT / "examples" / "four_lemmas.py"
    outcome = cli("check", lemmas, "--examples", 20, "--effort", 0, "--jobs", 1, "--sharpest")
    text = " ".join(outcome.out.split())
    assert outcome.code == 0 and "of 4 claims, 1 proved, 3 held" in text
    assert "pinsker: Held on 20 cases (20 informative), in" in text and "sizes up to n = " in text
    assert text.count("comes nearest") == 4
    path = next(Path("snecheck-findings").glob("pinsker-sharpest-*"))
    saved = json.loads(path.read_text())
    assert snecheck.recheck(saved, lemmas) and not snecheck.recheck(
        saved | {"sharpness": 7}, lemmas
    )
    assert snecheck.check(lemmas, faults=True, examples=20, effort=0)


def test_a_bool_lemma_is_told_that_nothing_steered(cli):
    Path("b.py").write_text("import snecheck\nf = snecheck.claim('b')(lambda game: True)")
    out = cli("check", "b.py", "--examples", 5, "--effort", 0).out
    assert "nothing to steer by" in " ".join(out.split())


@pytest.mark.parametrize("lemma", [[], ["--lemma", OWN / "lemmas.py"]])
def test_a_users_finding_is_explained(cli, lemma):
    outcome = cli("explain", OWN / "of_arrays.json", *lemma)
    for line in ("p = [1, 0]", "q is not too peaked", "fails at entry [0]", "1 > 0"):
        assert line in outcome.out
    assert outcome.code == 0 and ("As the file says" in outcome.out) == (not lemma)


@pytest.mark.parametrize("key", ["form", "hypotheses", "violated", "expect", "inputs"])
def test_a_finding_with_a_null_for_any_part_is_bad_input(cli, tmp_path, key):
    saved = json.loads((OWN / "of_arrays.json").read_text())
    (tmp_path / "f.json").write_text(json.dumps(saved | {key: None}))
    assert cli("explain", "f.json").code == 2


def test_an_altered_or_broken_finding_is_not_explained(cli):
    saved = json.loads((OWN / "of_arrays.json").read_text())
    Path("f.json").write_text(json.dumps(saved | {"violated": {"left": "7"}}))
    assert cli("explain", "f.json", "--lemma", OWN / "lemmas.py").code == 1
    assert cli("explain", "f.json").code == 2


def test_a_report_is_a_table_in_a_notebook():
    lemma = claim("<it>", title=r"$n \le 8$", n=sizes(1, 4))(lambda n: AtMost(n, 8))
    tree = ElementTree.fromstring(f"<div>{snecheck.check(lemma, effort=0)._repr_html_()}</div>")
    cells = ["".join(cell.itertext()) for cell in tree.iter("td")]
    assert cells[:4] == ["<it>", "n≤8", "proved", "4"] and cells[-1] == "0.5"

"""Named inputs, bad declarations, and the figures of a result."""

import weakref
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import strategies as st

import snecheck
from snecheck import AtMost, BigO, Equal, Erratum, InputError, Model, Statement, claim, require
from snecheck.strategies import numbers, sizes

HEAD = "from snecheck import *\nfrom snecheck.strategies import *\n\n"


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ("y=numbers(0, 1)", "takes 'x', which is not an input"),
        ("x=simplex('n')", "no input 'n'"),
        ("x=sizes(1, 'y'), y=sizes(1, 'x')", "cycle"),
        ("x=numbers(2, 1)", "empty"),
        ("x=numbers(0, 0.5)", "float"),
        ("x=3", "must be a strategy"),
        ("x=sizes(1, 2), over=games()", "either"),
        ("over=3", "strategy"),
        ("x=sizes(1, 2), evidence='symbolic'", "set by the method"),
        ("x=sizes(1, 2), catches=[Fault('slip', c=1)]", "sets 'c'"),
        ("x=sizes(1, 2), covers='all'", "statement"),
        ("x=sizes(1, 2), uses='C.4'", "a list"),
        ("x=sizes(1, 2), uses=[abs]", "a list of strings"),
        ("x=sizes(1, 2), pinned=3", "a list of cases"),
        ("x=sizes(1, 2), uses=['nothing']", "id of no claim"),
        ("x=sizes(1, 2), uses=['f']", "circular"),
        ("sizes(1, 2)", "give each input a name"),
    ],
)
def test_a_bad_declaration_gets_one_message_at_its_line(tmp_path, inputs, cause):
    (tmp_path / "bad.py").write_text(f"{HEAD}@claim({inputs})\ndef f(x):\n    return True\n")
    with pytest.raises(InputError, match=rf"bad\.py, line 4: .*{cause}"):
        snecheck.check(tmp_path / "bad.py")


def test_a_float_is_refused_at_its_line_with_the_case(cli):
    Path("bad.py").write_text(
        f"{HEAD}@claim(x=sizes(3, 3))\ndef f(x):\n    return AtMost(x / 2, 9)"
    )
    outcome = cli("check", "bad.py")
    assert outcome.code == 2 and outcome.err.count("\n") == 1
    assert "line 6: TypeError: 1.5 is a float" in outcome.err and "x = 3" in outcome.err


def test_an_input_may_have_the_name_of_an_option():
    @claim(share=sizes(0, 3), title=sizes(4, 5), unused=sizes(1, 2))
    def lemma(title, share):
        return AtMost(share, title)

    result = snecheck.check(lemma, effort=0)["lemma"]
    assert result.sharpness == F(3, 4) and result.sizes == {"share": 3, "title": 5, "unused": 2}


def test_a_model_is_built_from_the_inputs_and_the_fault():
    class Square(Model):
        def __init__(self, side, power=2):
            require(side > 0, "a positive side")
            self.area = side**power

    @claim(side=sizes(0, 3), catches=[snecheck.Fault("a cube", power=3)])
    def small(square: Square):
        return AtMost(square.area, 9)

    result = snecheck.check(small, effort=0)["small"]
    assert (result.verdict, result.cases, result.hypotheses) == ("holds", 3, ["a positive side"])
    (fault,) = snecheck.check(small, faults=True, effort=0).faults
    assert fault.counterexample["inputs"] == {"side": 3}


def test_each_row_has_the_figures_of_its_own_form_and_statement():
    erratum = Erratum("wrong constant", "It is 9.", "n <= 18.", cause="a digit")

    @claim(n=sizes(0, 4), pinned=[{"n": 9}], erratum=erratum)
    def lemma(n):
        return Statement(AtMost(n, 8), AtMost(n, 18))

    @lemma.also(n=sizes(1, 1), covers="steps")
    def a_step(n):
        return Statement(repaired=AtMost(n, 1, "a side inequality"))

    report = snecheck.check(lemma, effort=0)
    printed, repaired = report.to_dict()["claims"]
    figures = ("verdict", "cases", "sharpness", "covers", "cause")
    assert report and [printed[k] for k in figures] == ["refuted", 1, "9/8", "statement", "a digit"]
    assert [repaired[k] for k in figures] == ["holds", 5, "1/2", "statement", None]
    assert snecheck.check(lemma, effort=0, pinned=False).status == "inconclusive"


@pytest.mark.parametrize(
    ("stated", "sharpness"),
    [
        (lambda: AtMost(-4, -1), F(1, 4)),
        (lambda: AtMost(snecheck.sqrt(2), 2), F(707106, 10**6)),
        (lambda: AtMost(F(10**9 - 1, 10**9), 1), F(999999, 10**6)),
        (lambda: Equal(1, 1), None),
        (lambda: Statement(AtMost(1, 1), informative=False), None),
    ],
)
def test_sharpness_is_rounded_down(stated, sharpness):
    assert snecheck.check(claim("it")(stated))["it"].sharpness == sharpness


def test_a_claim_with_only_steps_says_so():
    result = snecheck.check(claim("it", covers="steps")(lambda: AtMost(1, 2)))["it"]
    assert (result.covers, result.sharpness) == ("steps", None)


@pytest.mark.parametrize(("power", "verdict"), [(1, "inconclusive"), (2, "holds")])
def test_a_rate_is_fitted_and_never_refuted(power, verdict):
    @claim(H=sizes(2, 16), x=numbers(0, 1))
    def rate(H, x):
        return BigO(5 * x * H * H, H**power, grows="H")

    result = snecheck.check(rate, examples=30, effort=500)["rate"]
    assert result.verdict == verdict and abs(result.rates[0].exponent - (2 - power)) < 0.05
    assert ("grows like H^1.0" in result.reason) == (power == 1)


def test_a_wrong_rate_is_a_caught_fault_and_a_right_side_of_zero_bounds_nothing():
    @claim(K=sizes(1, 256), catches=[snecheck.Fault("a root", power=F(1, 2))])
    def rate(K, power=1):
        return BigO(K, snecheck.exact.power(K - 1, power), grows="K")

    options = {"examples": 10, "effort": 200}
    result = snecheck.check(rate, **options)["rate"]
    assert result.verdict == "holds" and len(result.rates[0].ratios) <= 6
    assert "grows like K^0." in snecheck.check(rate, faults=True, **options).faults[0].broke
    zero = claim("zero", K=sizes(1, 64))(lambda K: BigO(K, 0, grows="K"))
    assert "no bound" in snecheck.check(zero, **options)["zero"].reason


def test_steps_do_not_stand_in_for_a_statement_that_a_game_does_not_meet():
    @claim(game=snecheck.strategies.games())
    def lemma(game):
        require(game.horizon > 1, "two steps")
        return True

    lemma.also(game=snecheck.strategies.games(), covers="steps")(lambda game: True)
    report = snecheck.check(lemma, game=snecheck.Game.from_payoffs([1]), effort=0)
    assert report.checked_nothing and report["lemma"].reason == "it needs two steps"


def test_a_pinned_case_is_not_changed_by_the_lemma():
    lemma = claim("it", over=st.just([1]), pinned=[[9]])(lambda xs: AtMost(xs.pop(), 3))
    for _ in range(2):
        assert snecheck.check(lemma, effort=0)["it"].counterexample["inputs"] == {"xs": [9]}


def test_what_a_case_computed_is_not_kept():
    class Work(Model):
        def __init__(self, n):
            self.n = n

    alive = weakref.WeakSet()

    @claim(n=sizes(1, 100))
    def lemma(work: Work):
        alive.add(work)
        return Statement(AtMost(len(alive), 3), informative=lambda: work.n > 0)

    assert snecheck.check(lemma, examples=50, effort=0)["lemma"].cases == 50

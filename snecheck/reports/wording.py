"""Numbers, failing comparisons and results in words, for the terminal and the reports."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from snecheck.verify.errors import InputError
from snecheck.verify.exact.rationals import brief, decimal, exact, text

if TYPE_CHECKING:
    from snecheck.properties.campaign.claim_results import Result

SHORT = 17  # characters of a number that is given exactly
_BROKEN = {"<=": ">", "<": ">=", "=": "!="}
_FIGURES = {
    "value": "the game's value",
    "policy_value": "final policy earns",
    "event": "the event E held",
}


def numbers(value: Any) -> str:
    """A number with its decimal, or nested lists without their quotes."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    with suppress(InputError):
        return brief(exact(value))
    return _nested(value)


def _nested(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_nested(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_nested, value)) + "]"
    return str(value)


def learner_figures(data: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Every scalar of a run. An enclosure's ends appear only where the number is irrational."""
    for name, value in data.items():
        enclosed = name.removesuffix("_lower").removesuffix("_upper")
        implied = name == "mode" or (name == "finished" and value)
        is_rational = name != enclosed and data.get(enclosed)
        if isinstance(value, int | str) and not (implied or is_rational):
            shown = str(value) if type(value) is int else numbers(value)
            yield _FIGURES.get(name, name.replace("_", " ")), shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def short_number(value: int | Fraction, digits: int = 6) -> str:
    """The exact number if it is short, and otherwise its decimal."""
    return written if len(written := text(value)) <= SHORT else f"about {decimal(value, digits)}"


def with_decimal(value: int | Fraction, digits: int = 6) -> str:
    written = short_number(value, digits)
    return f"{written} ({decimal(value, digits)})" if "/" in written else written


def ratio_text(ratio: Fraction) -> str:
    """Three digits, or as many as tell it from 1."""
    rounded = (decimal(ratio, digits) for digits in range(3, 10))
    return next((each for each in rounded if (exact(each) == 1) == (ratio == 1)), decimal(ratio))


def comparison_lines(comparison: Mapping[str, str], fails: bool = True) -> list[str]:
    """A saved comparison: its name and place, and then both of its sides."""
    name = comparison["name"][:1].upper() + comparison["name"][1:]
    name = name if comparison["name"].startswith("the ") else f'"{comparison["name"]}"'
    where = f" at {comparison['at']}" if comparison["at"] else ""
    outcome = f"{name} {'fails' if fails else 'comes nearest'}{where}"
    if comparison["relation"] == "is":
        return [f"{outcome}."]
    left, right = _sides(comparison)
    relation = _BROKEN[comparison["relation"]] if fails else comparison["relation"]
    hidden = fails and "difference" in comparison and _alike(comparison)
    by = f", by about {comparison['difference'].lstrip('-')}" if hidden else ""
    return [f"{outcome}:", f"{left} {relation} {right}{by}"]


def _alike(comparison: Mapping[str, str]) -> bool:
    with suppress(InputError):
        sides = (exact(comparison[key].removeprefix("about ")) for key in ("left", "right"))
        return len({exact(decimal(side, 6)) for side in sides}) == 1
    return False


def _sides(comparison: Mapping[str, str]) -> Iterator[str]:
    digits = 12 if _alike(comparison) else 6
    for key in ("left", "right"):
        written, formula = comparison[key], comparison.get(f"{key}_formula")
        with suppress(InputError):
            value = exact(written.removeprefix("about "))
            if not written.startswith("about "):
                written = with_decimal(value, digits)
            else:
                rounded = decimal(value, digits)
                written = f"{formula} ({rounded})" if formula else f"about {rounded}"
        yield written


def violation(counterexample: Mapping[str, Any]) -> str:
    return " ".join(comparison_lines(counterexample["violated"]))


def summary(result: "Result") -> str:
    """Cases that were drawn are a sample, however exactly each was decided."""
    if result.counterexample:
        return violation(result.counterexample)
    if result.reason:
        return f"{result.verdict.capitalize()}: {result.reason}."
    tried = f"{counted(result.cases, 'case')} ({result.informative:,} informative)"
    held = f"{proof_summary(result)} It also held" if result.evidence == "proof" else "Held"
    held = "Steps of its proof held" if result.covers == "steps" else held
    sizes = ", ".join(f"{name} = {short_number(size)}" for name, size in result.sizes.items())
    reached = f", with sizes up to {sizes}" if sizes else ""
    return f"{held} on {tried}, in {counted(result.evaluations, 'evaluation')}{reached}."


def proof_summary(result: "Result") -> str:
    scope = f" for {' and '.join(result.limits)}" if result.limits else ""
    facts = f", from the facts {', '.join(result.facts)}" if result.facts else ""
    assumed = f", assuming: {'; '.join(result.assumes)}" if result.assumes else ""
    return f"Proved{scope}{facts}{assumed}."


def search_lines(result: "Result") -> Iterator[str]:
    """What the search made of a form that it did not refute."""
    if result.verdict == "holds" and result.sharpness is not None:
        yield f"The sharpest case reached {ratio_text(result.sharpness)} of the bound."
    elif result.verdict == "holds" and not result.has_sides and result.evidence != "proof":
        yield (
            "It returns only a bool, so the search had nothing to steer by. "
            "Return both sides, as in AtMost(left, right)."
        )
    for rate in (rate for rate in result.rates if rate.ratios):
        ratios = ", ".join(f"{decimal(r, 3)} at {text(size)}" for size, r in rate.ratios.items())
        fit = "" if rate.exponent is None else f" The fitted exponent is {rate.exponent:.2f}."
        yield f"As {rate.grows} grows, the worst ratio is {ratios}.{fit}"

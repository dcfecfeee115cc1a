"""The report of `check`: verdicts, what rests on what, tightness and counterexamples."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from matplotlib.figure import Figure

from snecheck import wording
from snecheck.checking import Report
from snecheck.files.text import FilePath
from snecheck.proofs_checks.registry import FALSE_STEPS, paper_claims
from snecheck.properties.claims import Claim
from snecheck.properties.verdicts import Result, ancestors
from snecheck.reports.page import BLUE, GREY, INK, RED, plot, short, write_page

WIDEST_RATIO = 2
_FILLS = {  # as in the page's style sheet
    "holds": "#d5f0e0",
    "repaired": "#d9e8fb",
    "refuted": "#fbd9d3",
    "inconclusive": "#fcecc0",
    "inapplicable": "#e8eaee",
}


class Checked(NamedTuple):
    claim: Claim
    results: list[Result]
    anchor: str

    @property
    def standing(self) -> str:
        """One word for all of its forms."""
        statuses = {result.status for result in self.results}
        if "finding" in statuses or "inconclusive" in statuses:
            return "refuted" if "finding" in statuses else "inconclusive"
        verdicts = [result.verdict for result in self.results]
        return "repaired" if verdicts == ["refuted", "holds"] else verdicts[-1]


def write(path: FilePath, report: Report) -> None:
    checked: dict[str, Checked] = {}
    for result in report.claims:
        entry = Checked(result.claim, [], f"claim-{len(checked)}")
        checked.setdefault(result.id, entry).results.append(result)
    claims = [each.claim for each in checked.values()]
    known = paper_claims() | {claim.id: claim for claim in claims}
    layers = _layers(claims, known)
    measured = [each for each in checked.values() if any(r.tightest for r in each.results)]
    height = 0.5 + 0.36 * max(map(len, layers), default=0)
    write_page(
        path,
        "check.html",
        report=report,
        checked=checked,
        false_steps=FALSE_STEPS,
        wording=wording,
        graph=layers and plot(height, _draw_graph, layers, checked),
        tightness=measured and plot(1.2 + 0.22 * len(measured), _draw_tightness, measured),
    )


def _layers(claims: Sequence[Claim], known: Mapping[str, Claim]) -> list[list[Claim]]:
    """The claims that use or are used by another, each after all that it uses."""
    linked = {
        each.id: each
        for claim in claims
        if (under := ancestors(claim, known))
        for each in (*under, claim)
    }
    layers, heights = [], dict[str, float]()
    while linked:
        ready = [claim for claim in linked.values() if linked.keys().isdisjoint(claim.uses)]
        layer = ready or list(linked.values())  # a user's lemmas may rest on each other
        layer.sort(key=lambda c: fmean([heights[u] for u in c.uses if u in heights] or [0]))
        heights |= {claim.id: _height(i, layer) for i, claim in enumerate(layer)}
        linked = {name: claim for name, claim in linked.items() if name not in heights}
        layers.append(layer)
    return layers


def _height(index: int, layer: Sequence[Claim]) -> float:
    return (index + 0.5) / len(layer)


def _draw_graph(figure: Figure, layers: list[list[Claim]], checked: Mapping[str, Checked]) -> None:
    axes = figure.subplots()
    axes.set(xlim=(-0.5, len(layers) - 0.5), ylim=(1, 0))
    axes.set_axis_off()
    boxes = {}
    for x, layer in enumerate(layers):
        for index, claim in enumerate(layer):
            own = checked.get(claim.id)
            box = {"boxstyle": "round,pad=0.35", "fc": "white", "ec": GREY, "ls": ":"}
            if own:
                box |= {"fc": _FILLS[own.standing], "ls": "-"}
            boxes[claim.id] = axes.text(
                x, _height(index, layer), short(claim.id, 18), ha="center", va="center", bbox=box
            )
            boxes[claim.id].set_url(own and f"#{own.anchor}")
    for layer in layers:
        for claim in layer:
            for lemma in filter(boxes.__contains__, claim.uses):
                false = lemma in checked and checked[lemma].standing == "refuted"
                arrow = {"arrowstyle": "-|>", "color": RED if false else "#9aa2ae", "lw": 0.9}
                arrow |= {"shrinkA": 4, "shrinkB": 4, "connectionstyle": "arc3,rad=0.06"}
                axes.annotate(
                    "",
                    (0, 0.5),
                    (1, 0.5),
                    xycoords=boxes[claim.id],
                    textcoords=boxes[lemma],
                    arrowprops=arrow,
                    zorder=2,
                )


def _draw_tightness(figure: Figure, measured: Sequence[Checked]) -> None:
    axes = figure.subplots()
    dots = [
        (min(max(float(ratio), 0), WIDEST_RATIO), row)
        for row, each in enumerate(measured)
        for result in each.results
        for ratio in result.tightest.values()
    ]
    for beyond, hue, marker, label in ((False, BLUE, "o", "within"), (True, RED, "X", "past")):
        if chosen := [dot for dot in dots if (dot[0] > 1) == beyond]:
            axes.plot(*zip(*chosen), marker, color=hue, clip_on=False, label=f"{label} the bound")
    axes.axvline(1, color=INK, lw=1, zorder=1)
    axes.set_yticks(range(len(measured)), [short(each.claim.id) for each in measured])
    axes.set_xticks([0, 0.5, 1, 1.5, WIDEST_RATIO], ["≤ 0", "0.5", "1", "1.5", f"≥ {WIDEST_RATIO}"])
    axes.set(xlim=(-0.03, WIDEST_RATIO + 0.03), ylim=(len(measured) - 0.5, -0.5))
    axes.set_xlabel("largest left side / right side seen")
    axes.grid(axis="y", color="#e3e6eb")
    figure.legend(loc="outside lower center", ncols=2)

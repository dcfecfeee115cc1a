"""The report of `learn`: the loss against its bound, and where the loss came from."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from snecheck.files.text import FilePath
from snecheck.reports.page import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, plot, write_page
from snecheck.reports.wording import learner_figures
from snecheck.verify.errors import InputError
from snecheck.verify.exact.rationals import decimal
from snecheck.verify.learners.regret import drawable
from snecheck.verify.learners.results import OfflineResult, OnlineResult
from snecheck.verify.learners.reward_free import ALLOWED_ERROR, RewardFreeResult
from snecheck.verify.model.describing import shape

MOST_DOTS = 1500

Delta = tuple[float, float]  # delta and Gamma in one cell


def write(path: FilePath, result: OnlineResult | OfflineResult | RewardFreeResult) -> None:
    data = result.to_dict()
    if isinstance(result, OnlineResult):
        context = _online(result)
    elif isinstance(result, OfflineResult):
        context = _offline(result)
    else:
        context = _reward_free(result)
    context |= {"figures": learner_figures(data), "shape": shape(result.game, "×")}  # noqa: RUF001
    write_page(path, "learn.html", result=result, mode=data["mode"], **context)


def _online(result: OnlineResult) -> dict[str, Any]:
    if not result.curve:
        raise InputError("the report needs the regret curve: call learn with curve=True")
    deltas = [delta for point in result.curve for delta in point.deltas]
    return {
        "last": result.curve[-1],
        "theorem": result.theorem_bound(result.episodes),
        "broke": next((point.episode for point in result.curve if point.event is False), None),
        "regret": plot(3.6, _draw_regret, result),
        "parts": plot(3.2, _draw_parts, result),
        "band": deltas and plot(3.6, _draw_band, result, deltas),
    }


def _offline(result: OfflineResult) -> dict[str, Any]:
    cells = [entry for entry in result.entries if entry.clip]
    deltas = [(float(entry.delta), drawable(entry.bonus)) for entry in cells]
    return {
        "bars": _bars({"suboptimality": result.suboptimality_upper, "bound": result.bound}),
        "band": deltas and plot(3.6, lambda figure: _scatter(figure.subplots(), deltas, 2)),
        "cells": len(cells),
        "outside": sum(not 0 <= entry.delta <= 2 * entry.bonus for entry in cells),
        "unvisited": sum(not entry.visited for entry in cells),
    }


def _reward_free(result: RewardFreeResult) -> dict[str, Any]:
    allowed = ALLOWED_ERROR * result.allowance
    return {
        "bars": _bars(
            {"suboptimality": result.suboptimality_upper, "gap + accuracy": result.bound}
        ),
        "errors": _bars({"largest value error": result.largest_value_error, "allowed": allowed}),
    }


def _bars(values: dict[str, Fraction | None]) -> Markup:
    """A quantity above what bounds it."""
    known = {name: value for name, value in values.items() if value is not None}

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        bars = axes.barh(list(known), list(map(drawable, known.values())), color=(BLUE, ORANGE))
        axes.bar_label(bars, [decimal(value, 4) for value in known.values()], padding=4)
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.set_xlim(left=0)

    return plot(1.3, draw)


def _by_episode(axes: Axes, title: str) -> Axes:
    axes.set(title=title, xlabel="episode")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return axes


def _draw_regret(figure: Figure, result: OnlineResult) -> None:
    left, right = figure.subplots(1, 2)
    curve = result.curve
    episodes = [point.episode for point in curve]
    for axes, title in ((left, "Regret"), (right, "Regret and its bounds, on a log scale")):
        regrets = [point.regret for point in curve]
        _by_episode(axes, title).plot(episodes, regrets, color=BLUE, lw=2, label="regret", **_END)
    bounds = [point.bound for point in curve]
    right.plot(episodes, bounds, color=ORANGE, lw=2, label="bound along this run", **_END)
    theorem = [drawable(result.theorem_bound(episode)) for episode in episodes]
    right.plot(episodes, theorem, "--", color=GREY, label="Theorem 3.3's formula", **_END)
    right.set_yscale("symlog", linthresh=1)
    right.yaxis.set_major_formatter("{x:g}")
    broken = [point.episode for point in curve if point.event is False]
    if broken:
        right.axvspan(broken[0], broken[-1], color=RED, alpha=0.1, lw=0, label="E has failed")
    figure.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=4)


_END: dict[str, Any] = {"marker": "o", "markevery": [-1], "markersize": 4}


def _draw_parts(figure: Figure, result: OnlineResult) -> None:
    axes = _by_episode(figure.subplots(), "Sums up to each episode")
    axes.axhline(0, color=GREY, lw=0.6)
    episodes = [point.episode for point in result.curve]
    hues = {"optimisation": GREEN, "statistical": ORANGE, "randomness": PURPLE, "regret": BLUE}
    for part, hue in hues.items():
        sums = [getattr(point, part) for point in result.curve]
        axes.plot(
            episodes, sums, color=hue, lw=2.4 if part == "regret" else 1.4, label=part, **_END
        )
    figure.legend(loc="outside lower center", ncols=4)


def _draw_band(figure: Figure, result: OnlineResult, deltas: Sequence[Delta]) -> None:
    left, right = figure.subplots(1, 2)
    _scatter(left, deltas, -2)
    _by_episode(right, "Least and greatest δ / Γ").axhspan(-2, 0, color=GREEN, alpha=0.13, lw=0)
    ratios = {p.episode: [d / bonus for d, bonus in p.deltas if bonus] for p in result.curve}
    for end in (min, max):
        ends = [end(own, default=float("nan")) for own in ratios.values()]
        right.plot(list(ratios), ends, color=INK, lw=1.2, **_END)


def _scatter(axes: Axes, deltas: Sequence[Delta], slope: int) -> None:
    """Each delta against its Gamma, over the band between 0 and `slope` Gamma."""
    widest = 1.05 * max(bonus for _, bonus in deltas) or 1
    band = "[\N{MINUS SIGN}2Γ, 0]" if slope < 0 else "[0, 2Γ]"
    axes.fill_between((0, widest), (0, slope * widest), color=GREEN, alpha=0.13, lw=0, label=band)
    for inside, hue, marker in ((True, BLUE, "."), (False, RED, "x")):
        chosen = [(g, d) for d, g in deltas if (0 <= d / slope <= g) == inside]
        if dots := chosen[:: 1 + len(chosen) // MOST_DOTS]:
            label = "inside" if inside else "outside"
            size = 9 if len(deltas) < 100 else 3
            axes.plot(*zip(*dots), marker, color=hue, markersize=size, label=label, clip_on=False)
    axes.set(title="Prediction error against the bonus", xlabel="Γ", ylabel="δ", xlim=(0, widest))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3)

"""`snecheck.solve` beside float solvers, on fresh random games with payoffs in [-100, 100].

Times are CPU milliseconds a game, and include building the game and reading the policy. The
peers' columns say how many times slower they are than our optimistic solve, all on lists.
Needs scipy and highspy; OpenSpiel (`pip install open_spiel cvxpy`) joins in if it is installed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would count as CPU time

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from solver_peers import highspy_tuned, highspy_warm, openspiel, scipy_per_action

import snecheck

QUICK = "--quick" in sys.argv
SIZES = (2, 5, 10, 20) if QUICK else (2, 3, 5, 10, 20, 30, 50, 100)
RANDOM = np.random.default_rng()


def draw(kind, size):
    leader = RANDOM.integers(-100, 101, (size, size))
    if kind == "random":
        return leader, RANDOM.integers(-100, 101, (size, size))
    return leader, RANDOM.integers(-10, 11, (size, size)) - leader


def ours(leader, follower, ties="optimistic"):
    solution = snecheck.solve(snecheck.Game.from_payoffs(leader, follower), ties)
    return solution.value, solution.policy, solution.attained


def timed(solver, games):
    start = process_time()
    answers = [solver(*game) for game in games]
    return (process_time() - start) / len(games) * 1000, [answer[0] for answer in answers]


def row(kind, size):
    count = max(3, min(400, (300_000 if kind == "random" else 15_000) // size**2))
    arrays = [draw(kind, size) for _ in range(count)]
    lists = [[table.tolist() for table in game] for game in arrays]
    floats = [[table.astype(float) for table in game] for game in arrays]
    few = lists[: max(1, 100 // size)]  # the slow peers prune nothing, so their time hardly varies
    entries = {
        "lists": (ours, lists),
        "int64": (ours, arrays),
        "float64": (ours, floats),
        "pessimistic": (lambda *game: ours(*game, "pessimistic"), lists),
        "cold": (highspy_tuned, lists),
        "warm": (highspy_warm, lists),
        "on arrays": (highspy_tuned, floats),
    }
    slow = {"scipy": (scipy_per_action, few)}
    if find_spec("pyspiel"):
        slow["openspiel"] = (openspiel, few)
    times, values = {}, {}
    for turn in range(3):
        for name, (solver, games) in (
            entries | slow if turn == 0 or size < 20 else entries
        ).items():
            time, values[name] = timed(solver, games)
            times[name] = min(time, times.get(name, time))
    for name in values.keys() - {"pessimistic"}:
        worst = max(abs(a - b) for a, b in zip(values[name], values["lists"]))
        assert worst <= (0 if name in ("int64", "float64") else 1e-3), (name, kind, size, worst)
    base = times["lists"]
    ratios = [times.get(name, np.nan) / base for name in ("pessimistic", "openspiel", "scipy")]
    ratios += [min(times["cold"], times["warm"]) / base, times["on arrays"] / times["float64"]]
    cells = [f"{times[name]:.3g}" for name in ("lists", "int64", "float64")]
    cells += [f"{ratio:.0f}x" if ratio > 20 else f"{ratio:.1f}x" for ratio in ratios]
    return f"| {kind} {size}x{size} | {' | '.join(cells)} |".replace("nanx", "-")


def arbitrary_floats(size):
    games = RANDOM.normal(size=(max(10, 20_000 // size**2 // 10), 2, size, size))
    (own, exact), (peer, rounded) = timed(ours, games), timed(highspy_tuned, games)
    assert np.allclose(np.array(exact, float), rounded, atol=1e-5)
    return f"| {size}x{size} | {own:.3g} | {peer / own:.1f}x |"


def start_up():
    example = Path(__file__).parents[1] / "examples" / "unattained.json"
    commands = (["-m", "snecheck", "solve", example], ["-c", "import numpy"])
    best = [np.inf, np.inf]
    for _ in range(10):
        for i, arguments in enumerate(commands):
            start = perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            best[i] = min(best[i], (perf_counter() - start) * 1000)
    return (
        f"`snecheck solve` on a 2x2 file takes {best[0]:.0f} ms, and "
        f"`import numpy` {best[1]:.0f} ms: {best[0] / best[1]:.2f}x."
    )


if __name__ == "__main__":
    header = ["games", "lists, ms", "int64, ms", "float64, ms", "pessimistic", "OpenSpiel"]
    header += ["scipy", "tuned highspy", "the same, both on float64"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for kind in ("random", "near zero-sum"):
        for size in SIZES:
            print(row(kind, size), flush=True)
    print("\n| normal float64 payoffs | ms | tuned highspy |\n|---|---|---|")
    for size in SIZES:
        print(arbitrary_floats(size), flush=True)
    print(f"\n{start_up()}")

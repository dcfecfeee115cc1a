"""`snecheck.solve` beside float solvers, on fresh random games.

Integer payoffs are in [-100, 100], and come as lists; floats are normal, and come as arrays. Times
are CPU milliseconds a game, and include building the game and reading the policy. Each is the
least of several turns, with the contestants interleaved. The peers' columns say how many times
slower they are than our optimistic solve; highspy's is the better of its cold and warm starts.
Needs scipy and highspy; OpenSpiel (`pip install open_spiel cvxpy`) joins in if it is installed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would count as CPU time

import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
from solver_peers import highspy_tuned, highspy_warm, openspiel, scipy_per_action

import snecheck

QUICK = "--quick" in sys.argv
SIZES = (2, 5, 10, 20) if QUICK else (2, 3, 5, 10, 20, 50, 100)
TURNS = 4
RANDOM = np.random.default_rng()
KINDS = ("random integers", "near zero-sum integers", "normal floats", "near zero-sum floats")
KINDS += ("zero-sum integers", "constant-sum floats")


def draw(kind, size):
    if kind.endswith("floats"):
        leader, follower = RANDOM.normal(size=(2, size, size))
        if kind.startswith("constant"):
            return leader, 1 - leader
        return leader, follower / 10 - leader if kind.startswith("near") else follower
    leader, follower = RANDOM.integers(-100, 101, (2, size, size))
    if kind.startswith("near"):
        follower = RANDOM.integers(-10, 11, (size, size)) - leader
    return leader.tolist(), (-leader if kind.startswith("zero") else follower).tolist()


def ours(leader, follower, ties="optimistic"):
    solution = snecheck.solve(snecheck.Game.from_payoffs(leader, follower), ties)
    return solution.value, solution.policy, solution.attained


def timed(solver, games):
    start = process_time()
    values = [solver(*game)[0] for game in games]
    return (process_time() - start) / len(games) * 1000, values


def row(kind, size):
    count = 10_000 // size**2 if "sum" in kind else 6000 // size
    games = [draw(kind, size) for _ in range(max(2, min(500, count)))]
    fast = {"ours": ours, "pessimistic": partial(ours, ties="pessimistic")}
    fast |= {"cold": highspy_tuned, "warm": highspy_warm}
    slow = {"scipy": scipy_per_action} | ({"openspiel": openspiel} if find_spec("pyspiel") else {})
    times, values = {}, {}
    for _ in range(TURNS):
        for name, solver in fast.items():
            time, values[name] = timed(solver, games)
            times[name] = min(time, times.get(name, time))
    # The slow peers prune nothing, so their time hardly varies.
    few = [[np.array(table).tolist() for table in game] for game in games[: max(1, 50 // size)]]
    for name, solver in slow.items() if size < 100 else ():
        solver([[1]], [[1]])  # its imports are no part of the time
        times[name], values[name] = timed(solver, few)
    for name in values.keys() - {"pessimistic"}:
        worst = max(abs(a - b) for a, b in zip(values[name], values["ours"]))
        assert worst <= 1e-3, (name, kind, size, worst)
    times["highspy"], base = min(times["cold"], times["warm"]), times["ours"]
    ratios = [times.get(n, np.nan) / base for n in ("highspy", "scipy", "openspiel", "pessimistic")]
    cells = [f"{ratio:.0f}x" if ratio > 20 else f"{ratio:.1f}x" for ratio in ratios]
    return f"| {size}x{size} | {base:.3g} | {' | '.join(cells)} |".replace("nanx", "-")


def start_up():
    example = Path(__file__).parents[1] / "examples" / "unattained.json"
    commands = (["-P", "-m", "snecheck", "solve", example], ["-c", "import numpy"])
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
    for kind in KINDS:
        print(f"| {kind} | ours, ms | tuned highspy | SciPy | OpenSpiel | our pessimistic solve |")
        print("|---" * 6 + "|")
        for size in SIZES:
            print(row(kind, size), flush=True)
        print()
    print(start_up())

"""How often, and how fast, random games with several followers are solved.

python benchmarks/followers.py [--quick] [--games N] [--seed N] [SIZE ...]
"""

import argparse
import os
import random
from fractions import Fraction
from statistics import median
from time import monotonic

import snecheck

SIZES = {"2x2x2": 2, "2x3x3": 2, "2x4x4": 2, "3x2x2": 10, "2x2x2x2": 10, "3x3x3": 10}  # seconds
KINDS = {"generic": 9, "degenerate": 1}  # the largest payoff


def random_game(actions, largest, generator):
    def table(shape):
        if not shape:
            return generator.randint(-largest, largest)
        return [table(shape[1:]) for _ in range(shape[0])]

    return snecheck.Game.from_payoffs(*(table(actions) for _ in actions))


def timed_solve(game, ties, limit):
    start = monotonic()
    solution = snecheck.solve(game, ties=ties, timeout=limit)
    return solution, monotonic() - start


def row(size, kind, games, seed):
    generator = random.Random(f"{size} {kind} {seed}")
    runs = []
    for _ in range(games):
        game = random_game([*map(int, size.split("x"))], KINDS[kind], generator)
        runs += [timed_solve(game, t, SIZES.get(size, 10)) for t in ("pessimistic", "optimistic")]
        assert runs[-2][0].lower <= runs[-1][0].upper, game
    for ties, own in (("pessimistic", runs[::2]), ("optimistic", runs[1::2])):
        solutions, seconds = zip(*own)
        counts = (
            sum(s.upper - s.lower <= Fraction(1, 10**6) for s in solutions),
            sum(s.value is not None or s.minimal_polynomial is not None for s in solutions),
            sum(s.attained is not None for s in solutions),
        )
        shares = " | ".join(f"{count}/{games}" for count in counts)
        times = f"{median(seconds):.3f} | {max(seconds):.2f}"
        print(f"| {size} | {kind} | {ties} | {shares} | {times} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=[*SIZES])
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(f"Wall-clock seconds, at a load average of {os.getloadavg()[0]:.1f}.\n")
    print("| size | payoffs | ties | width 1e-6 | exact | attainment | median s | longest s |")
    print("|---" * 8 + "|")
    for size in options.sizes:
        for kind in KINDS:
            row(size, kind, 2 if options.quick else options.games, options.seed)


if __name__ == "__main__":
    main()

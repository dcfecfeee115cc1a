"""The whole `snecheck check`: its time, its gain from a second core, and ten seeds' verdicts."""

import json
import resource
import subprocess
import sys
from time import perf_counter

QUICK = "--quick" in sys.argv
SEARCHED = ("existence", "C.4", "F.3", "C.33")


def check(*options):
    command = [sys.executable, "-m", "snecheck", "check", "--json", *map(str, options)]
    start = perf_counter()
    done = subprocess.run(command, capture_output=True, check=True)
    return perf_counter() - start, json.loads(done.stdout)


def speed():
    (alone, first), (shared, second) = check("--jobs", 1), check("--jobs", 2)
    assert first == second
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    print("| `check` | result |\n|---|---|")
    print(f"| `--jobs 1`, `--jobs 2` | {alone:.0f} s, {shared:.0f} s: {alone / shared:.2f}x |")
    print(f"| peak memory of a process | {peak} MiB |")
    seconds, faults = check("--faults")
    caught = sum(fault["caught"] for fault in faults["faults"])
    print(f"| `--faults` | {caught} of {len(faults['faults'])} caught, {seconds:.0f} s |")


def verdicts():
    seeds = range(2, 4 if QUICK else 12)
    runs = [check("--examples", 100, "--seed", seed)[1]["claims"] for seed in seeds]
    distinct = {tuple(result["verdict"] for result in run) for run in runs}
    print(f"| distinct sets of verdicts, {len(seeds)} seeds | {len(distinct)} |")
    held = [result for run in runs for result in run if result["verdict"] == "holds"]
    least = min(held, key=lambda result: result["informative"])
    print(f"| fewest informative of 100 | {least['informative']} ({least['id']}) |")
    searches = (check(*SEARCHED, "--no-pinned", "--seed", seed)[1]["claims"] for seed in seeds)
    found = sum(result["verdict"] == "refuted" for search in searches for result in search)
    print(f"| refuted by the search alone | {found} of {len(SEARCHED) * len(seeds)} |")


if __name__ == "__main__":
    speed()
    verdicts()

#!/usr/bin/env python3
"""Times every feature through the API, the command, the page and MCP, at three sizes: features.py [SEED]. Needs Linux.

It exits with 1 if somebody would wait too long at the usual size, or ten times the size costs too much.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import interfaces
from client import Service, as_csv, seconds, started
from interfaces import JOB, MODEL, READING, Actions
from team import Team, made_up

SIZES = SMALL, USUAL, LARGE = 200, 2_000, 20_000
MAX_WAIT, MAX_GROWTH = 0.2, 12
REPEATS = 3

Interface = Callable[[Service, Team, Path], Actions]


@dataclass
class Timing:
    first: float
    later: float


def measure(interface: Interface, team: Team) -> tuple[dict[str, Timing], float]:
    """In a new process, so that first calls find nothing cached. Also gives its peak in megabytes, above its start."""
    with tempfile.TemporaryDirectory() as folder:
        with started(folder) as service:
            service.call("POST", f"/datasets?name={MODEL}&{urlencode(READING)}", as_csv(team.rows))
            service.train(MODEL)
        with started(folder) as service:
            idle = service.megabytes("VmRSS")
            timings = {
                name: Timing(seconds(action), median(seconds(action) for _ in range(REPEATS)))
                for name, action in interface(service, team, Path(folder))
            }
            return timings, service.megabytes() - idle


def report(interface: Interface, teams: list[Team]) -> list[str]:
    """Prints a table, and gives what missed."""
    (small, _), (usual, usual_memory), (large, large_memory) = (measure(interface, team) for team in teams)
    title, misses = interface.__name__, []
    print(
        f"\n| {title}, ms | {SMALL:,} | {USUAL:,}, first call | {USUAL:,} | {LARGE:,} | growth |\n" + "| --- " * 6 + "|"
    )
    for name, timing in usual.items():
        times = [small[name].later, timing.first, timing.later, large[name].later]
        growth = large[name].later / timing.later
        print(f"| {name} | {' | '.join(f'{1000 * time:.0f}' for time in times)} | {growth:.1f} |", flush=True)
        if growth > MAX_GROWTH or max(timing.first, timing.later) > MAX_WAIT and not name.endswith(JOB):
            misses.append(f"{title}: {name}")
    growth = large_memory / usual_memory
    print(f"| the service's memory, MB | | | {usual_memory:.0f} | {large_memory:.0f} | {growth:.1f} |")
    return misses + [f"{title}: memory"] * (growth > MAX_GROWTH)


if __name__ == "__main__":
    made = [made_up(size, seed=int(sys.argv[1]) if sys.argv[1:] else 0) for size in SIZES]
    ways = [interfaces.api, interfaces.command, interfaces.page, interfaces.mcp]
    if missed := [miss for way in ways for miss in report(way, made)]:
        sys.exit("\nMissed: " + "; ".join(missed))

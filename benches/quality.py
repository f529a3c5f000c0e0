#!/usr/bin/env python3
"""Scores the default method on public histories, beside the best peer: quality.py DATA_FOLDER"""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import histories
from client import Row, Service, started
from histories import History

LEVELS = [0.5, 0.8, 0.9, 0.95]


def outcomes(service: Service, suite: str, history: History) -> Iterator[tuple[float, Any]]:
    """Each actual effort, with the answer of a model that had not seen it."""

    def ask(model: str, rows: list[Row], total: bool) -> Any:
        return service.estimate(model, [history.asked(row) for row in rows], cl=LEVELS, total=total)

    for past, later in history.splits():
        with service.dataset(past, id="id", **history.settings.get("upload", {})) as dataset:
            model = service.train(dataset)
            if suite == "totals":
                for release in histories.releases(later):
                    yield sum(row["effort"] for row in release), ask(model, release, total=True)["total"]
            else:
                yield from zip(
                    (row["effort"] for row in later), ask(model, later, total=False)["estimates"], strict=True
                )


def miss(actual: float, interval: Row) -> float:
    return max(0, math.log(interval["lower"] / actual), math.log(actual / interval["upper"]))


def score(actual: float, interval: Row) -> float:
    """Winkler's interval score, on log effort."""
    return math.log(interval["upper"] / interval["lower"]) + 2 / (1 - float(interval["cl"])) * miss(actual, interval)


def half_to_double(history: History) -> float:
    """The score of the rule of thumb that work takes from half of its estimate to twice that."""
    asked = [(row["effort"], float(row["estimate"])) for _, later in history.splits() for row in later]
    return fmean(score(actual, {"cl": 0.8, "lower": guess / 2, "upper": guess * 2}) for actual, guess in asked)


def standardised_accuracy(results: list[tuple[float, Any]], rows: list[Row]) -> float:
    """One less the mean absolute error over that of guessing another project's effort."""
    efforts = sorted(float(row["effort"]) for row in rows)
    count = len(efforts)
    guessing = sum(effort * (2 * rank - count + 1) for rank, effort in enumerate(efforts)) / math.comb(count, 2)
    return 1 - fmean(abs(actual - answer["estimate"]) for actual, answer in results) / guessing


def main(folder: Path) -> None:
    peers = json.loads((folder / "peers.json").read_text())
    print("| suite | history | score | best peer | ratio | held at 50/80/90/95% | SA |\n" + "| --- " * 7 + "|")
    with started() as service:
        for suite in histories.SUITES:
            for history in histories.load(folder, suite):
                results = list(outcomes(service, suite, history))
                ours = fmean(score(actual, answer["intervals"][1]) for actual, answer in results)
                scores = [peer["score"] for peer in peers.get(suite, {}).get(history.name, {}).values()]
                scores += [half_to_double(history)] if suite == "start" else []
                peer = f"{min(scores):.3f} | {ours / min(scores):.2f}" if scores else " | "
                held = "/".join(
                    f"{100 * fmean(miss(actual, answer['intervals'][level]) < 1e-9 for actual, answer in results):.0f}"
                    for level in range(len(LEVELS))
                )
                is_whole_history = suite in ("projects", "tickets")
                accuracy = f"{standardised_accuracy(results, history.rows):.3f}" if is_whole_history else ""
                print(f"| {suite} | {history.name} | {ours:.3f} | {peer} | {held} | {accuracy} |")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)

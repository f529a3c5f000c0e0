#!/usr/bin/env python3
"""Measures what each stage of the default method is worth, by leaving it out: ablation.py DATA_FOLDER [--left-out]

With --left-out, it scores each history with constants that were chosen on the others.
This splits the histories as quality.py does. The Rust program in ablation/ fits and scores the models.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import histories
from client import ROOT, as_csv
from histories import History


def splits(scorecard: str, history: History, first: int | None = None) -> Iterator[dict[str, Any]]:
    options = {"target": "effort", "id": "id"} | history.settings.get("upload", {})
    for past, later in history.splits():
        groups = histories.releases(later) if scorecard.startswith("totals") else ([row] for row in later)
        questions = [
            {
                "projects": [{name: str(cell) for name, cell in history.asked(row).items()} for row in group],
                "effort": sum(row["effort"] for row in group),
            }
            for group in groups
        ]
        yield {
            "scorecard": scorecard,
            "history": history.name,
            "file": as_csv(past).decode(),
            "options": urlencode(options),
            "first": first,
            "questions": questions,
        }


def for_stages(folder: Path) -> Iterator[dict[str, Any]]:
    for suite in histories.SUITES:
        for history in histories.load(folder, suite) if suite != "start" else ():
            yield from splits(suite if suite in ("projects", "partial") else f"{suite}: {history.name}", history)


def for_constants(folder: Path) -> Iterator[dict[str, Any]]:
    for history in histories.load(folder, "start"):
        yield from splits("start", history)
        yield from splits("no history", history, first=0)
    for history in histories.load(folder, "totals"):
        yield from splits("totals", history)
        yield from splits("tickets", history)
    for history in histories.load(folder, "projects"):
        yield from splits("projects", history)


def main(folder: Path, flags: list[str]) -> None:
    command = ["cargo", "bench", "--quiet", "--bench", "ablation", "--", *flags]
    given = list(for_constants(folder) if flags else for_stages(folder))
    subprocess.run(command, cwd=ROOT, input=json.dumps(given), text=True, check=True)


if __name__ == "__main__":
    is_understood = len(sys.argv) > 1 and sys.argv[2:] in ([], ["--left-out"])
    main(Path(sys.argv[1]), sys.argv[2:]) if is_understood else sys.exit(__doc__)

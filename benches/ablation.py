#!/usr/bin/env python3
"""Measures what each stage of the default method is worth, by leaving it out: ablation.py DATA_FOLDER

This splits the histories as quality.py does. ablation.rs fits and scores the models.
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


def splits(folder: Path) -> Iterator[dict[str, Any]]:
    for suite in histories.SUITES:
        for history in histories.load(folder, suite):
            options = {"target": "effort", "id": "id"} | history.settings.get("upload", {})
            for past, later in history.splits():
                groups = histories.releases(later) if suite == "totals" else ([row] for row in later)
                questions = [
                    {
                        "projects": [{name: str(cell) for name, cell in history.asked(row).items()} for row in group],
                        "effort": sum(row["effort"] for row in group),
                    }
                    for group in groups
                ]
                yield {
                    "scorecard": suite if suite in ("projects", "partial") else f"{suite}: {history.name}",
                    "history": history.name,
                    "file": as_csv(past).decode(),
                    "options": urlencode(options),
                    "questions": questions,
                }


def main(folder: Path) -> None:
    command = ["cargo", "bench", "--quiet", "--bench", "ablation"]
    subprocess.run(command, cwd=ROOT, input=json.dumps(list(splits(folder))), text=True, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)

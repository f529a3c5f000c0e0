"""The public histories in a data folder, and the ways to split them. docs/benchmarks.md describes the folder."""

import csv
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from client import Row

Split = tuple[list[Row], list[Row]]
NOT_FEATURES = {"id", "effort", "finished", "created"}
RELEASE_SIZE = 40
SUITES = ["projects", "partial", "tickets", "backlog", "totals", "start"]
# A new team has finished so many tickets, and asks about so many more.
FIRST_TICKETS = (3, 10)
NEXT_TICKETS = 30


@dataclass
class History:
    name: str
    rows: list[Row]
    settings: dict[str, Any]
    is_of_new_teams: bool = False

    def splits(self) -> Iterator[Split]:
        if self.is_of_new_teams:
            return beginnings(self.rows)
        if "dates" in self.settings:
            return backlogs(self.rows)
        return later_tenths(self.rows) if "date" in self.settings.get("upload", {}) else folds(self.rows)

    def asked(self, row: Row) -> Row:
        """The features that a question about this project gives."""
        return {name: value for name, value in features(row).items() if name in self.settings.get("given", row)}


def load(folder: Path, suite: str) -> Iterator[History]:
    def table(file: str) -> list[Row]:
        with (folder / file).open(newline="", encoding="utf-8") as lines:
            return list(csv.DictReader(lines))

    for name, settings in json.loads((folder / "suites.json").read_text())[suite].items():
        rows = table(settings.get("file", f"{name}.csv"))
        for row in rows:
            row["effort"] = float(row["effort"])
            for column in settings.get("without", []):
                del row[column]
        if "dates" in settings:
            for row, dates in zip(rows, table(settings["dates"]), strict=True):
                row["created"] = dates["created"]
        yield History(name, rows, settings, is_of_new_teams=suite == "start")
    if suite == "start":
        yield from published_estimates(folder / "as-published")


def published_estimates(folder: Path) -> Iterator[History]:
    """Two short histories that have the teams' estimates. A new team starts at every tenth row of them."""

    def history(name: str, pairs: list[tuple[str, str]]) -> History:
        runs = [pairs[start : start + RELEASE_SIZE] for start in range(0, len(pairs) - RELEASE_SIZE + 1, 10)]
        rows: list[Row] = [
            {"id": f"P{team}-{place}", "project": f"T{team}", "estimate": estimate, "effort": float(effort)}
            for team, run in enumerate(runs)
            for place, (estimate, effort) in enumerate(run)
        ]
        return History(name, rows, {"upload": {"estimate": "estimate"}}, is_of_new_teams=True)

    lines = (folder / "kitchenham.arff").read_text(encoding="utf-8-sig").partition("@data")[2].split()
    by_start = sorted(csv.reader(lines), key=lambda cells: cells[3])
    yield history("kitchenham", [(cells[8], cells[5]) for cells in by_start])
    with (folder / "jira-all-fields.csv").open(newline="", encoding="utf-8") as file:
        done = [row for row in csv.DictReader(file) if row["Resolution"] == "Done"]
    seconds = [(float(row["Original Estimate"] or 0), float(row["Time Spent"] or 0)) for row in reversed(done)]
    yield history("jira", [(str(pair[0] / 3600), str(pair[1] / 3600)) for pair in seconds if min(pair) > 0])


def made_up(count: int) -> list[Row]:
    dice = random.Random(0)

    def project(number: int) -> Row:
        size, risk, team = dice.lognormvariate(2, 1), dice.randint(1, 5), dice.randrange(30)
        effort = size * risk**0.5 * dice.lognormvariate(team / 30, 0.5)
        return {"id": f"P{number}", "size": f"{size:.2f}", "risk": risk, "team": f"T{team}", "effort": effort}

    return [project(number) for number in range(count)]


def features(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in NOT_FEATURES}


def folds(rows: list[Row]) -> Iterator[Split]:
    """The folds that the peers were scored on: ten, drawn three times if the history is short."""
    for seed in range(3 if len(rows) < 300 else 1):
        fold_of = {row: place % 10 for place, row in enumerate(random.Random(seed).sample(range(len(rows)), len(rows)))}
        for fold in range(10):
            yield (
                [row for index, row in enumerate(rows) if fold_of[index] != fold],
                [row for index, row in enumerate(rows) if fold_of[index] == fold],
            )


def later_tenths(rows: list[Row]) -> Iterator[Split]:
    for tenth in range(5, 10):
        yield rows[: len(rows) * tenth // 10], rows[len(rows) * tenth // 10 : len(rows) * (tenth + 1) // 10]


def backlogs(rows: list[Row]) -> Iterator[Split]:
    """On the day that each of those tenths began: what had finished, and what was open."""
    for past, _ in later_tenths(rows):
        today = past[-1]["finished"]
        backlog = [dict(row) for row in rows if row["created"] <= today < row["finished"]]
        for row in backlog:
            row["days_open"] = (date.fromisoformat(today) - date.fromisoformat(row["created"])).days
        yield [row for row in rows if row["finished"] <= today], backlog


def beginnings(rows: list[Row]) -> Iterator[Split]:
    """Each of the first 40 projects that is long enough, as a new team."""
    projects = [[row for row in rows if row["project"] == name] for name in dict.fromkeys(r["project"] for r in rows)]
    for tickets in [tickets for tickets in projects if len(tickets) >= RELEASE_SIZE][:40]:
        for known in FIRST_TICKETS:
            yield tickets[:known], tickets[known : known + NEXT_TICKETS]


def releases(rows: list[Row]) -> Iterator[list[Row]]:
    for project in dict.fromkeys(row["project"] for row in rows):
        tickets = [row for row in rows if row["project"] == project]
        for end in range(RELEASE_SIZE, len(tickets) + 1, RELEASE_SIZE):
            yield tickets[end - RELEASE_SIZE : end]

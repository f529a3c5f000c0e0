"""A made-up team's export, with finished and open tickets, of any size."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

from client import Row

DESCRIBING = ("type", "component", "assignee", "priority", "labels", "points", "estimate", "title")
WORDS = [f"{start}{end}" for start in ("Re", "un", "pre", "sub", "out", "over") for end in range(300)]
OPEN_RELEASES = ["Next", "Later", "Last"]


@dataclass
class Team:
    finished: list[Row]
    open: list[Row]

    @property
    def rows(self) -> list[Row]:
        return self.finished + self.open

    @property
    def backlog(self) -> list[Row]:
        """The open tickets, as a question describes them."""
        return [{name: row[name] for name in DESCRIBING} for row in self.open]


def made_up(finished: int, seed: int) -> Team:
    """Three years of work up to today, and a tenth as many open tickets."""
    dice, today = random.Random(seed), date.today()

    def ticket(number: int) -> Row:
        points, component = dice.choice([1, 2, 3, 5, 8, 13]), dice.randrange(12)
        age = max(1_095 * (finished - number) // finished, 0)
        hours = points * dice.lognormvariate(1 + component / 15, 0.6)
        is_open, ended = number >= finished, today - timedelta(age)
        return {
            "id": f"T-{number}",
            "status": "Open" if is_open else "Done",
            "created": ended - timedelta(round(dice.lognormvariate(2.8, 1.0))),
            "finished": "" if is_open else ended,
            "release": dice.choice(OPEN_RELEASES) if is_open else f"R{24 - age // 45}",
            "type": dice.choice(["Bug", "Story", "Task"]),
            "component": f"Part {component}",
            "assignee": f"Person {dice.randrange(15)}",
            "priority": dice.choice(["Low", "Medium", "High"]),
            "labels": ";".join(dice.sample(WORDS[:20], dice.randrange(3))),
            "points": points,
            "estimate": round(hours * dice.lognormvariate(-0.2, 0.7)) + 1 if dice.random() < 0.7 else "",
            "title": " ".join(dice.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=9)),
            "effort": "" if is_open else round(hours, 2) + 0.25,
            "cost": "" if is_open else round(hours * dice.uniform(70, 110)) + 20,
        }

    rows = [ticket(number) for number in range(finished + finished // 10)]
    return Team(rows[:finished], rows[finished:])

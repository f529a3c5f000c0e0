#!/usr/bin/env python3
"""How long dates take through the API, on a made-up team at three sizes: schedule.py."""

import json
import random
from datetime import date, timedelta
from functools import partial
from statistics import median
from typing import Any

from client import Row, Service, as_csv, seconds, started

TODAY = date(2026, 3, 6)
SIZES = (2_000, 10_000, 100_000)
MAX_LISTED = 10_000


def history(size: int) -> list[Row]:
    """Three years of tickets, of which about a tenth are open."""
    draw, rows = random.Random(size), []
    for number in range(size):
        age = 1_095 * (size - number) // size
        created = TODAY - timedelta(age)
        ended = created + timedelta(round(draw.lognormvariate(2.8, 1.8)))
        status = "Open" if ended > TODAY else draw.choices(["Done", "Cancelled"], [9, 1])[0]
        rows.append(
            {
                "id": f"T-{number}",
                "status": status,
                "created": created,
                "finished": "" if status == "Open" else ended,
                "type": draw.choice(["Bug", "Story", "Task"]),
                "points": draw.choice([1, 2, 3, 5, 8]),
                "release": f"R{max((TODAY - ended).days // 45, -3) + 3}" if draw.random() < 0.7 else "",
            }
        )
    return rows


def timings(service: Service, size: int) -> dict[str, float]:
    rows, name = history(size), f"team-{size}"
    file, by = as_csv(rows), [str(TODAY + timedelta(60))]
    ids = [row["id"] for row in rows if row["status"] == "Open"][-MAX_LISTED:]
    questions: dict[str, dict[str, Any]] = {
        "next": {"next": 100},
        "points by a date": {"unit": "points"},
        "release": {"release": "R2", "burn_up": True},
        "three releases": {"releases": ["R0", "R1", "R2"]},
        "every open item": {"ids": ids},
        "a plan of them all": {"plan": ids, "focus": 0.7, "unwritten": [5, 20]},
    }
    times = {"upload": seconds(lambda: service.call("POST", f"/datasets?name={name}", file))}
    times["train"] = seconds(lambda: service.train(name))
    for label, question in questions.items():
        ask = partial(service.call, "POST", "/schedule", json.dumps({"model": name, "by": by, **question}).encode())
        times.setdefault("the first question", seconds(ask))
        times[label] = median(seconds(ask) for _ in range(7))
    return times


if __name__ == "__main__":
    with started() as running:
        small, usual, large = (timings(running, size) for size in SIZES)
    print("| ms | " + " | ".join(f"{size:,} items" for size in SIZES) + " | ten times the items |")
    for step in usual:
        cells = " | ".join(f"{1000 * times[step]:.0f}" for times in (small, usual, large))
        print(f"| {step} | {cells} | {large[step] / usual[step]:.1f}x |")

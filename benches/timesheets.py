#!/usr/bin/env python3
"""How fast time entries are read and added up, through the API and the command: timesheets.py."""

import json
import random
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from client import Service, built, seconds, started

SIZES = (10_000, 100_000, 1_000_000)
ENTRIES_A_TASK = 20
FIRST_DAY = date(2020, 1, 6)


@dataclass
class Entry:
    task: int
    day: date
    person: int
    minutes: int


def tempo(entry: Entry) -> str:
    task, hours = entry.task, entry.minutes / 60
    return f"PAY-{task},change {task},{hours:.2f},{entry.day} 09:00,u{entry.person},Story,Done,work,{4 + task % 9}"


def toggl(entry: Entry) -> str:
    clock = f"{entry.minutes // 60:02}:{entry.minutes % 60:02}:00"
    names = f"client {entry.task % 40},site {entry.task // 50},task {entry.task}"
    return f"u{entry.person},{names},Yes,{entry.day},09:00:00,{clock}"


def redmine(entry: Entry) -> str:
    hours = f"{entry.minutes / 60:.2f}".replace(".", ",")
    return f"Caisse;{entry.day:%d/%m/%Y};u{entry.person};Test;Tâche #{entry.task}: changement;Fermé;{hours}"


LAYOUTS: dict[str, tuple[str, Callable[[Entry], str]]] = {
    "Tempo": (
        "Issue Key,Issue summary,Hours,Work date,Username,Issue Type,Issue Status,Work Description,"
        "Issue Original Estimate",
        tempo,
    ),
    "Toggl": ("User,Client,Project,Task,Billable,Start date,Start time,Duration", toggl),
    "Redmine, in French": ("Projet;Date;Utilisateur;Activité;Demande;Statut;Heures", redmine),
}


def entries(size: int) -> list[Entry]:
    """Five years of tasks, each of which lasts up to three weeks. They are in order of their days."""
    draw, tasks = random.Random(size), size // ENTRIES_A_TASK
    made = []
    for _ in range(size):
        task = draw.randrange(tasks)
        day = FIRST_DAY + timedelta(1_825 * task // tasks + draw.randrange(21))
        made.append(Entry(task, day, draw.randrange(200), draw.randrange(5, 480)))
    return sorted(made, key=lambda entry: entry.day)


def by_command(file: bytes) -> int:
    with tempfile.NamedTemporaryFile() as saved:
        saved.write(file)
        saved.flush()
        command = [str(built()), "upload", saved.name, "--dry-run", "--json"]
        return int(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["rows"])


def rates(service: Service, layout: str, made: list[Entry]) -> list[float]:
    header, row = LAYOUTS[layout]
    file = "\n".join([header, *map(row, made)]).encode()
    tasks = len({entry.task for entry in made})
    if not 0.95 * tasks <= by_command(file) <= tasks:
        raise RuntimeError(f"{layout} was not added up by task")
    steps = [
        partial(by_command, file),
        partial(service.call, "POST", "/datasets?name=time", file),
        partial(service.call, "POST", "/datasets/time/projects", file),
    ]
    measured = [len(made) / seconds(step) for step in steps]
    service.call("DELETE", "/datasets/time")
    return measured


if __name__ == "__main__":
    print("| rows a second | entries | read by the command | uploaded and stored | added again |")
    with started() as running:
        for count in SIZES:
            work = entries(count)
            for name in LAYOUTS:
                cells = " | ".join(f"{round(rate, -4):,.0f}" for rate in rates(running, name, work))
                print(f"| {name} | {count:,} | {cells} |")
        print(f"The service's memory peaked at {running.megabytes():.0f} MB.")

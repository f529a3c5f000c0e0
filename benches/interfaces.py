"""What users ask for through each interface, as named actions. They run in order, so one may build on another."""

import json
import subprocess
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from http.cookiejar import CookieJar
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from client import Service, as_csv, built
from team import OPEN_RELEASES, Team

Actions = Iterator[tuple[str, Callable[[], object]]]

MODEL = "team"
READING = {"target": "effort", "unit": "hours", "text": "title", "labels": "labels", "estimate": "estimate"}
DUE = str(date.today() + timedelta(90))
# The limit on a plan, and on a batch with `why`, `similar`, `also` or ranges.
MAX_COSTLY = 1_000
# What ends with this is a job, which shows its progress and which nobody has to wait for.
JOB = " (job)"


def api(service: Service, team: Team, _: Path) -> Actions:
    def get(path: str, **query: Any) -> Callable[[], object]:
        return partial(service.send, "GET", f"{path}?{urlencode(query, doseq=True)}")

    def post(path: str, **body: Any) -> Callable[[], object]:
        return partial(service.send, "POST", path, json.dumps(body).encode())

    backlog, file, turn = team.backlog, as_csv(team.rows), count()
    ids, one, costly = [row["id"] for row in team.open], backlog[0], backlog[:MAX_COSTLY]
    batch, dates = partial(post, "/estimate", model=MODEL), partial(post, "/schedule", model=MODEL, by=[DUE])
    items = [{"id": key, "project": project} for key, project in zip(ids, backlog, strict=True)]
    yield "one estimate", get("/estimate", model=MODEL, **one)
    yield "with features left out", get("/estimate", model=MODEL, type="Bug", title=one["title"])
    yield "with why and similar", get("/estimate", model=MODEL, why="true", similar=5, **one)
    yield "with cost", get("/estimate", model=MODEL, also="cost", **one)
    yield "with no history", get("/estimate", no_history="true", estimate=40)
    yield "a total", batch(projects=backlog, total=True)
    yield "a total with a budget", batch(projects=backlog, total=True, budget=12 * len(backlog))
    under_way = [project | {"share_complete": 0.4} for project in backlog]
    yield "a total of work under way", batch(projects=under_way, total=True, spent=[6] * len(backlog))
    guessed = [project | {"points": f"{project['points']}..{3 * project['points']}"} for project in costly]
    yield "a total of guessed sizes", batch(projects=guessed, total=True)
    yield "a batch at 100 levels", batch(projects=backlog, cl=[level / 101 for level in range(1, 101)])
    yield "a batch with why", batch(projects=costly, why=True)
    yield "a batch with similar", batch(projects=costly, similar=5)
    yield "a total with cost", batch(projects=costly, total=True, also=["cost"])
    yield "the stored backlog", get("/backlog", model=MODEL)
    yield "a backlog file by group", partial(service.send, "POST", f"/backlog?model={MODEL}&group_by=component", file)
    yield "the least risky model", post("/least-risky", models=[MODEL], projects=backlog[:3])
    yield "the next items", dates(next=100)
    yield "a release, with its burn-up", dates(release=OPEN_RELEASES[0], burn_up=True)
    yield "three releases", dates(releases=OPEN_RELEASES)
    yield "every open item", dates(all_open=True)
    yield "a plan", dates(plan=ids, focus=0.7, unwritten=[5, 20])
    yield "a plan by capacity", dates(plan=ids, capacity=len(ids) * 2)
    yield "keeping a total", post("/forecasts", model=MODEL, id="All", items=items)
    yield "the track record", get(f"/models/{MODEL}/track-record")
    yield "a brief of a release", post("/brief", model=MODEL, dates={"release": OPEN_RELEASES[0]})
    yield "a brief of a backlog", post("/brief", model=MODEL, items=items)
    yield "overruns", get(f"/datasets/{MODEL}/overruns")
    yield "the portfolio", get("/portfolio")
    yield "a page of rows", get(f"/datasets/{MODEL}/projects")
    yield "upload", lambda: service.send("POST", f"/datasets?name=copy{next(turn)}&{urlencode(READING)}", file)
    yield "the same file again", partial(service.send, "POST", "/datasets/copy0/projects", file)
    yield "training" + JOB, post("/models", dataset="copy0")
    yield "a backtest" + JOB, post("/evaluations", dataset="copy0")


def command(service: Service, team: Team, folder: Path) -> Actions:
    def run(*arguments: str) -> Callable[[], object]:
        settings = (
            {"EFFORTCAST_URL": service.url, "EFFORTCAST_KEY": service.key} if "--history" not in arguments else {}
        )
        return partial(subprocess.run, [built(), *arguments], env=settings, cwd=folder, capture_output=True, check=True)

    (folder / "team.csv").write_bytes(as_csv(team.rows))
    one, turn = [f"{name}={value}" for name, value in team.backlog[0].items()], count()
    reading = [f"--{name}={value}" for name, value in READING.items()]
    yield "one estimate", run("estimate", *one)
    yield "with why and similar", run("estimate", "--why", "--similar=5", *one)
    yield "a backlog file, as a workbook", run("estimate", "--backlog=team.csv", "--group-by=component", "--out=a.xlsx")
    yield "a release", run("schedule", "--release", OPEN_RELEASES[0], "--by", DUE)
    yield "every open item", run("schedule", "--all-open", "--by", DUE)
    yield "a brief of a release", run("brief", "brief.html", "--release", OPEN_RELEASES[0])
    yield "the track record", run("track-record", MODEL)
    yield "the portfolio", run("portfolio")
    yield "upload", lambda: run("upload", "team.csv", f"--name=copy{next(turn)}", *reading)()
    yield "a release, with no server" + JOB, run("schedule", "--history", "team.csv", "--release", OPEN_RELEASES[0])
    yield "one estimate, with no server" + JOB, run("estimate", "--history", "team.csv", *reading, *one)


def page(service: Service, team: Team, _: Path) -> Actions:
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))

    def fetch(path: str, body: bytes | None = None, kind: str = "application/x-www-form-urlencoded") -> bytes:
        with browser.open(Request(f"{service.url}/app{path}", body, {"Content-Type": kind})) as reply:
            return bytes(reply.read())

    def get(path: str, **query: Any) -> Callable[[], object]:
        return partial(fetch, f"/models/{MODEL}{path}?{urlencode(query)}")

    def post(path: str, **form: Any) -> Callable[[], object]:
        return partial(fetch, f"/models/{MODEL}{path}", urlencode(form).encode())

    def drop(path: str, **form: Any) -> Callable[[], object]:
        body = b'--edge\r\nContent-Disposition: form-data; name="file"\r\n\r\n%s\r\n--edge--\r\n' % as_csv(team.rows)
        return partial(fetch, f"{path}?{urlencode(form)}", body, "multipart/form-data; boundary=edge")

    fetch("/sign-in", urlencode({"key": service.key}).encode())
    one, release, turn = {f"x.{name}": value for name, value in team.backlog[0].items()}, OPEN_RELEASES[0], count()
    work = "open" if len(team.open) <= MAX_COSTLY else f"release:{release}"
    yield "home", partial(fetch, "")
    yield "the empty form", get("")
    yield "one estimate", get("", **one)
    yield "a release", get("/dates", what=f"release:{release}", by=DUE)
    yield "every open item", get("/dates", what="open", by=DUE)
    yield "a backlog file", drop(f"/models/{MODEL}/backlog", budget=12 * len(team.open))
    yield "as a workbook", drop(f"/models/{MODEL}/backlog", action="xlsx")
    yield "a new plan", lambda: post("/plans", name=f"plan{next(turn)}", **{"from": work})()
    yield "moving its item", post("/plans/plan0", action="move:3:0", terms="yes", budget=12 * len(team.open), by=DUE)
    yield "sharing its brief", post("/briefs", of="plan", plan="plan0")
    for name in ("releases", "backtest", "overruns", "track-record", "history", "rows", "forecasts"):
        yield name, get(f"/{name}")
    yield "the portfolio", partial(fetch, "/portfolio")
    yield "the preview of a file", drop("/upload", name="copy", preview="yes")


def mcp(service: Service, team: Team, _: Path) -> Actions:
    def call(tool: str, **arguments: Any) -> None:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        if b'"isError":false' not in (reply := service.send("POST", "/mcp", json.dumps(message).encode(), headers)):
            raise RuntimeError(reply)

    yield "list_models", partial(call, "list_models")
    yield "estimate", partial(call, "estimate", project=team.backlog[0], why=True, similar=5)
    yield "total_backlog", partial(call, "total_backlog", projects=team.backlog)
    yield "total_backlog, of what is stored", partial(call, "total_backlog")
    yield "schedule", partial(call, "schedule", release=OPEN_RELEASES[0], by=[DUE])
    yield "track_record", partial(call, "track_record")
    yield "portfolio", partial(call, "portfolio")

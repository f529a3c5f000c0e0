#!/usr/bin/env python3
"""How time and memory grow, how estimates fare under training, and what the limits cost. Needs Linux."""

import io
import json
import os
import random
import signal
import tempfile
import threading
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from statistics import median, quantiles
from urllib.error import HTTPError

from client import Service, as_csv, seconds, started
from histories import features, made_up

CAP_MEGABYTES, CAP_SECONDS = 3_000, 120
RATE = 200
UPLOAD = "/datasets?target=effort&name="

Job = Callable[[Service], object]


def learn(service: Service, rows: int = 1_000) -> None:
    service.call("POST", UPLOAD + "past", as_csv(made_up(rows)))
    service.train("past")


def upload(_: Service, size: int) -> Job:
    file = as_csv(made_up(size))
    return lambda service: service.call("POST", f"{UPLOAD}d{service.pid}", file)


def training(service: Service, size: int) -> Job:
    service.call("POST", UPLOAD + "past", as_csv(made_up(size)))
    return lambda service: service.train("past")


def batch(service: Service, size: int) -> Job:
    learn(service)
    projects = [features(row) for row in made_up(size)]
    return lambda service: service.estimate("past", projects, total=True)


def listing(service: Service, size: int) -> Job:
    learn(service)
    for start in range(0, size, 1_000):
        items = [{"id": f"N{number}", "project": {"size": 5}} for number in range(start, start + 999)]
        service.call("POST", "/forecasts", json.dumps({"id": f"R{start}", "items": items}).encode())

    def every_page(service: Service) -> None:
        page = service.call("GET", "/forecasts?model=past&limit=200")
        while page["next"]:
            page = service.call("GET", f"/forecasts?model=past&limit=200&after={page['next']}")

    return every_page


def cost(prepare: Callable[[Service, int], Job], size: int) -> tuple[float, float]:
    """Seconds, and megabytes above an idle process's. Each is the median of three fresh processes."""

    def once(folder: str, job: Job) -> tuple[float, float]:
        with started(folder) as service:
            idle = service.megabytes("VmRSS")
            return seconds(partial(job, service)), service.megabytes() - idle

    with tempfile.TemporaryDirectory() as folder:
        with started(folder) as service:
            job = prepare(service, size)
        times, memory = zip(*(once(folder, job) for _ in range(3)), strict=True)
    return median(times), median(memory)


def growth() -> Iterator[str]:
    for prepare, size in [(upload, 10_000), (training, 10_000), (batch, 1_000), (listing, 10_000)]:
        (time_then, memory_then), (time_now, memory_now) = cost(prepare, size), cost(prepare, 10 * size)
        yield (
            f"{prepare.__name__}, {size:,} to {10 * size:,}: {time_now / time_then:.1f} times the time,"
            f" {memory_now / memory_then:.1f} times the memory ({memory_now:.0f} MB)"
        )


def at_rest() -> str:
    with started() as service:
        learn(service)
        before, waited = service.processor_seconds(), seconds(partial(time.sleep, 10))
        share = (service.processor_seconds() - before) / waited
        return f"at rest: {share:.1%} of a core, and {service.megabytes('VmRSS'):.0f} MB"


def slowest_in_100(service: Service) -> float:
    connection, dice = HTTPConnection(service.url.removeprefix("http://")), random.Random(0)

    def ask() -> None:
        path = f"/estimate?model=past&size={dice.uniform(1, 40)}&risk=3&team=T7"
        connection.request("GET", path, headers={"Authorization": f"Bearer {service.key}"})
        if b"intervals" not in (reply := connection.getresponse().read()):
            raise RuntimeError(reply)

    times = []
    for _ in range(10 * RATE):
        times.append(seconds(ask))
        time.sleep(max(0, 1 / RATE - times[-1]))
    return quantiles(times, n=100)[-1]


def under_training() -> str:
    def keep_training(service: Service, is_done: threading.Event) -> None:
        while not is_done.is_set():
            service.train("large")

    def ratio(service: Service) -> float:
        idle, is_done = slowest_in_100(service), threading.Event()
        with ThreadPoolExecutor() as pool:
            trainers = [pool.submit(keep_training, service, is_done) for _ in range(2)]
            busy = slowest_in_100(service)
            is_done.set()
        for trainer in trainers:
            trainer.result()
        return busy / idle

    with started() as service:
        learn(service)
        service.call("POST", UPLOAD + "large", as_csv(made_up(100_000)))
        ratios = sorted(ratio(service) for _ in range(3))
    return f"p99 under training, over the idle p99: {', '.join(f'{ratio:.1f}' for ratio in ratios)}"


@contextmanager
def capped() -> Iterator[Service]:
    """It is killed if it passes either cap, which fails the request under way."""
    with started() as service:
        is_done, deadline = threading.Event(), time.monotonic() + CAP_SECONDS

        def watch() -> None:
            while not is_done.wait(0.02):
                if service.megabytes() > CAP_MEGABYTES or time.monotonic() > deadline:
                    return os.kill(service.pid, signal.SIGKILL)

        threading.Thread(target=watch).start()
        try:
            yield service
        finally:
            is_done.set()


def workbook_bomb() -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/workbook.xml", "w") as part:
        for _ in range(1_000):
            part.write(b" " * 1_000_000)
    return file.getvalue()


def describe(trial: str, statuses: Counter[int], service: Service) -> str:
    return f"{trial}: {dict(statuses)}, at a peak of {service.megabytes():.0f} MB"


def limits() -> Iterator[str]:
    def status(service: Service, path: str, body: bytes, turn: int) -> int:
        try:
            service.call("POST", path + (f"d{turn}" if path == UPLOAD else ""), body)
        except HTTPError as refusal:
            return refusal.code
        return 200

    full = as_csv(made_up(1_000_000))
    wide = as_csv(
        [
            row | {f"c{column}": column % 7 + turn % 5 for column in range(1_995)}
            for turn, row in enumerate(made_up(2_000))
        ]
    )
    trials = [
        ("a body of 101 MB", UPLOAD, b"x" * (101 << 20), 1),
        ("1,000,000 rows", UPLOAD, full, 1),
        ("1,000,001 rows", UPLOAD, full + b"P,1,1,T1,1\n", 1),
        ("2,000 columns", UPLOAD, wide, 1),
        ("50,000,000 columns", UPLOAD, b"a," * 50_000_000 + b"effort\n1\n", 1),
        ("a workbook that unpacks to 1 GB", UPLOAD, workbook_bomb(), 1),
        (
            "JSON nested 40,000,000 deep",
            UPLOAD,
            b'[{"effort": 1, "a": ' + b"[" * 40_000_000 + b"]" * 40_000_000 + b"}]",
            1,
        ),
        (
            "a JSON project of 7,000,000 fields",
            UPLOAD,
            b"[{" + b"".join(b'"%d":1,' % name for name in range(7_000_000)) + b'"a":1}]',
            1,
        ),
        ("a batch of 10,000,000", "/estimate", b'{"projects": [' + b"{}," * 9_999_999 + b"{}]}", 1),
        ("12 uploads of 1,000,000 rows at once", UPLOAD, full, 12),
    ]
    for name, path, body, at_once in trials:
        with capped() as service, ThreadPoolExecutor(at_once) as pool:
            learn(service, 50)
            statuses = Counter(pool.map(partial(status, service, path, body), range(at_once)))
            yield describe(name, statuses, service)

    with capped() as service:
        connections = [HTTPConnection(service.url.removeprefix("http://")) for _ in range(900)]
        for connection in connections:
            connection.request(
                "POST", UPLOAD + "d", b"x", {"Authorization": f"Bearer {service.key}", "Content-Length": "99999999"}
            )
        learn(service, 50)
        statuses = Counter(connection.getresponse().status for connection in connections)
        yield describe("900 uploads that stall, beside one that does not", statuses, service)


if __name__ == "__main__":
    for line in (at_rest(), *growth(), under_training()):
        print(line, flush=True)
    for line in limits():
        print(line, flush=True)

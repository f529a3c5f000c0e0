#!/usr/bin/env python3
"""What the service takes at rest, after large work, under training and at its limits. Needs Linux."""

import io
import json
import os
import random
import signal
import threading
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from statistics import quantiles
from urllib.error import HTTPError

from client import Service, as_csv, seconds, started
from histories import made_up

CAP_MEGABYTES, CAP_SECONDS = 3_000, 120
RATE = 200
UPLOAD = "/datasets?target=effort&name="


def learn(service: Service, rows: int = 1_000) -> None:
    service.call("POST", UPLOAD + "past", as_csv(made_up(rows)))
    service.train("past")


def at_rest() -> str:
    with started() as service:
        learn(service)
        before, waited = service.processor_seconds(), seconds(partial(time.sleep, 10))
        share = (service.processor_seconds() - before) / waited
        return f"at rest: {share:.1%} of a core, and {service.megabytes('VmRSS'):.0f} MB"


def after_leaving() -> str:
    """A client asks for a slow batch, and hangs up after a tenth of the time that it takes."""
    projects = [{"size": f"{size}..{3 * size}", "risk": 3, "team": "T7"} for size in range(1, 1_001)]
    body = json.dumps({"projects": projects, "why": True, "total": True, "spent": [1] * 1_000}).encode()
    with started() as service:
        learn(service)
        before, wait = service.processor_seconds(), seconds(partial(service.send, "POST", "/estimate", body))
        whole, connection = service.processor_seconds() - before, HTTPConnection(service.url.removeprefix("http://"))
        connection.request("POST", "/estimate", body, {"Authorization": f"Bearer {service.key}"})
        time.sleep(wait / 10)
        connection.close()
        before = service.processor_seconds()
        time.sleep(2 * wait)
        return f"after its client left: {service.processor_seconds() - before:.2f} of {whole:.2f} processor seconds"


def after_large_work() -> str:
    with started() as service:
        idle = service.megabytes("VmRSS")
        learn(service, 1_000_000)
        service.call("POST", "/evaluations", b'{"dataset": "past"}')
        time.sleep(10)
        peak, after = service.megabytes(), service.megabytes("VmRSS")
        return f"large work: {idle:.0f} MB before, {peak:.0f} at its peak, and {after:.0f} ten seconds later"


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
    for line in (at_rest(), after_leaving(), after_large_work(), under_training()):
        print(line, flush=True)
    for line in limits():
        print(line, flush=True)

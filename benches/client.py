"""A release build on a scratch database, and a client for it."""

import csv
import io
import json
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

Row = dict[str, Any]
ROOT = Path(__file__).resolve().parent.parent
OPENER = build_opener(ProxyHandler({}))


@dataclass
class Service:
    url: str
    key: str
    pid: int

    def send(self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self.key}", "Prefer": "wait=600", **(headers or {})}
        with OPENER.open(Request(self.url + path, body, headers, method=method)) as reply:
            return bytes(reply.read())

    def call(self, method: str, path: str, body: bytes | None = None) -> Any:
        return json.loads(self.send(method, path, body) or "null")

    def megabytes(self, measure: str = "VmHWM") -> float:
        """Resident memory: by default at its peak, and with `VmRSS` now."""
        return int(Path(f"/proc/{self.pid}/status").read_text().split(f"{measure}:")[1].split()[0]) / 1024

    def processor_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    @contextmanager
    def dataset(self, rows: list[Row], **options: str) -> Iterator[str]:
        name = secrets.token_hex(6)
        query = urlencode({"name": name, "target": "effort", **options})
        self.call("POST", f"/datasets?{query}", as_csv(rows))
        yield name
        self.call("DELETE", f"/datasets/{name}?cascade=true")

    def train(self, dataset: str, **request: Any) -> str:
        model = self.call("POST", "/models", json.dumps({"dataset": dataset, "seed": 1, **request}).encode())
        if model["status"] != "ready":
            raise RuntimeError(model)
        return str(model["id"])

    def estimate(self, model: str, projects: list[Row], **request: Any) -> Any:
        return self.call("POST", "/estimate", json.dumps({"model": model, "projects": projects, **request}).encode())


@cache
def built() -> Path:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "effortcast"


@contextmanager
def started(folder: str | None = None, **variables: str) -> Iterator[Service]:
    """With default settings, on that data folder or else a new one. Its log is written, and thrown away."""
    key, command = secrets.token_hex(16), [str(built()), "serve", "--listen", "127.0.0.1:0"]
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        settings = {"EFFORTCAST_DATA_DIR": folder or scratch, "EFFORTCAST_ADMIN_KEY": key, **variables}
        with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            assert process.stdout
            try:
                greeting = process.stdout.readline().replace(",", " ").split()
                yield Service(next(word for word in greeting if word.startswith("http")), key, process.pid)
            finally:
                process.terminate()


def as_csv(rows: list[Row]) -> bytes:
    file = io.StringIO()
    writer = csv.DictWriter(file, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue().encode()


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start

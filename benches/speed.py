#!/usr/bin/env python3
"""Speed, as ratios from one run: speed.py DATA_FOLDER. Needs Linux, wrk, and benches/requirements.txt."""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlencode

import histories
from client import Row, Service, seconds, started
from histories import features

PARAMS: dict[str, Any] = {"width": 3, "bags": 50, "displacement": 0.1, "prune": 0, "combine": "mean"}


def synthetic_bags(rows: list[Row]) -> list[Any]:
    """Algorithm 1 of the paper, so that the peer fits what the service does. The last column is effort."""
    import numpy as np

    table = np.array([[*features(row).values(), row["effort"]] for row in rows], dtype=float)
    table[:, :-1] -= table[:, :-1].mean(axis=0)
    table /= table.std(axis=0)
    furthest = np.argsort(-np.linalg.norm(table[:, None, :-1] - table[:, :-1], axis=2))
    bags = []
    for counts in np.random.default_rng(0).multinomial(len(rows), [1 / len(rows)] * len(rows), PARAMS["bags"]):
        own = np.repeat(np.arange(len(rows)), counts)
        toward = np.concatenate([np.append(row, furthest[row])[:count] for row, count in enumerate(counts)])
        bags.append(table[own] + PARAMS["displacement"] * (table[toward] - table[own]))
    return bags


def fit_peer(bag: Any) -> None:
    import fastrvm

    fastrvm.RVR(gamma=1 / (2 * PARAMS["width"] ** 2)).fit(bag[:, :-1], bag[:, -1])


def train(service: Service, rows: list[Row]) -> str:
    # The peer gets a process a core, so its linear algebra must not start threads of its own.
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    bags = synthetic_bags(rows)
    with ProcessPoolExecutor() as pool, service.dataset(rows) as dataset:
        list(pool.map(fit_peer, bags[:8]))
        ours = partial(service.train, dataset, method="synb-rvm-paper", params=PARAMS)
        ratios = [
            seconds(lambda: list(pool.map(fit_peer, bags))) / seconds(partial(ours, seed=seed)) for seed in range(5)
        ]
    return f"train: {median(ratios):.1f} times as fast as fastrvm"


def rate(service: Service, paths: list[str]) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        listed = ", ".join(f'wrk.format("GET", "{path}")' for path in paths)
        script.write(f"function init() all, turn = {{{listed}}}, 0 end\n")
        script.write("function request() turn = turn % #all + 1; return all[turn] end\n")
        script.flush()
        load = ["wrk", "-t1", "-c32", "-d3s", "-s", script.name, "-H", f"Authorization: Bearer {service.key}"]
        report = subprocess.check_output([*load, service.url], text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(report)
    return float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def serve(service: Service, rows: list[Row]) -> str:
    with service.dataset(rows) as dataset:
        model = service.train(dataset)
        asked = (features(rows[turn % len(rows)]) | {"kloc": 5 + turn / 20, "model": model} for turn in range(5_000))
        paths = [f"/estimate?{urlencode(query)}" for query in asked]
        ratio = median(rate(service, paths) / rate(service, ["/healthz"]) for _ in range(3))
    return f"serve: estimates at {ratio:.2f} of the empty route's rate"


def main(folder: Path) -> None:
    rows = {history.name: history.rows for history in histories.load(folder, "projects")}
    with started() as service:
        print(train(service, rows["china"]), serve(service, rows["nasa93"]), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)

#!/usr/bin/env python3
"""The case study of Sarcia', Basili and Cantone, on NASA's projects: case_study.py NASA93.arff"""

import json
import math
import re
import sys
from pathlib import Path
from statistics import fmean, stdev

from client import Row, started

RATINGS = ["vl", "l", "n", "h", "vh", "xh"]
MODELS = {
    "Lin": ("linear", False),
    "LinMode": ("linear", True),
    "LogLin": ("log-linear", False),
    "LogLinMode": ("log-linear", True),
}


def multipliers(header: str) -> dict[str, dict[str, float]]:
    """From the table in the file's own comments. Each row is placed by its nominal rating, which is 1.00."""
    table = {}
    for name, cells in re.findall(r"^%\s+([a-z]{4})\s+((?:\d\.\d\d\.?\s+){4,})", header, re.MULTILINE):
        values = re.findall(r"\d\.\d\d", cells)
        ratings = RATINGS[RATINGS.index("n") - values.index("1.00") :]
        table[name] = dict(zip(ratings, map(float, values), strict=False))
    return table


def load(file: Path) -> tuple[list[Row], list[Row]]:
    """The projects before 1985, and the rest."""
    header, data = file.read_text().split("@data")
    names, table = re.findall(r"^@attribute (\w+)", header, re.MULTILINE), multipliers(header)
    earlier: list[Row] = []
    later: list[Row] = []
    for line in re.findall(r"^\d.*", data, re.MULTILINE):
        cells = dict(zip(names, line.strip().split(","), strict=True))
        row: Row = {"id": cells["recordnumber"], "kloc": cells["equivphyskloc"], "mode": cells["mode"]}
        row |= {name: ratings[cells[name]] for name, ratings in table.items()}
        (earlier if int(cells["year"]) < 1985 else later).append(row | {"effort": float(cells["act_effort"])})
    return earlier, later


def described(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in ("id", "effort")}


def main(file: Path) -> None:
    earlier, later = load(file)
    methods = [
        {"method": method, "params": {"categories": categories, "interval": "bdf"}}
        for method, categories in MODELS.values()
    ]
    with started() as service, service.dataset(earlier + later) as whole, service.dataset(earlier) as training:
        scheme = {"kind": "holdout", "test": [row["id"] for row in later]}
        print("| model | errors on | mean RE | sd RE | MMRE | PRED(0.30) | 95% held | BPI_PRED(0.30) |")
        print("| --- " * 8 + "|")
        for name, method in zip(MODELS, methods, strict=True):
            service.train(training, name=name, **method)
            request = {"dataset": whole, "scheme": scheme, "methods": [method], "cl": [0.95], "seed": 1}
            evaluation = service.call("POST", "/evaluations", json.dumps(request).encode())
            result = evaluation["results"][0]
            errors = " | ".join(f"{result[measure]:.3f}" for measure in ("mean_re", "sd_re", "mmre"))
            shares = (result["pred30"], result["levels"][0]["hit"], result["levels"][0]["bpi_pred30"])
            print(f"| {name} | effort | {errors} | " + " | ".join(f"{share:.2%}" for share in shares) + " |")
            if method["method"] == "log-linear":
                logs = [1 - math.log(point["estimate"]) / math.log(point["actual"]) for point in evaluation["points"]]
                errors = f"{fmean(logs):.3f} | {stdev(logs):.3f} | {fmean(map(abs, logs)):.3f}"
                print(f"| {name} | log effort | {errors} | {fmean(abs(log) <= 0.3 for log in logs):.2%} | | |")

        print("\n| record | actual | least risky | its 95% interval | set aside |\n" + "| --- " * 5 + "|")
        for row in later:
            question = {"models": list(MODELS), "cl": 0.95, "projects": [described(row)]}
            choice = service.call("POST", "/least-risky", json.dumps(question).encode())
            unions = [model["union"]["intervals"][0] for model in choice["models"] if model["name"] == choice["best"]]
            interval = "".join(f"{union['lower']:.0f} to {union['upper']:.0f}" for union in unions)
            aside = ", ".join(model["name"] for model in choice["models"] if model["set_aside"])
            print(f"| {row['id']} | {row['effort']:g} | {choice['best']} | {interval} | {aside} |")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)

"""Times one of River's clusterers. The arguments and the output are those of ../learner."""

import sys
import time
from typing import Any

import numpy as np
from river import base, cluster


def create(algorithm: str, options: dict[str, Any], k: int) -> base.Clusterer:
    """Returns a new model. STREAMKMeans gets the number of clusters once, for all windows."""
    match algorithm:
        case "DBSTREAM":
            return cluster.DBSTREAM(**options)
        case "STREAMKMeans":
            return cluster.STREAMKMeans(n_clusters=k, mu=0.5, seed=1, **options)
    raise ValueError(f"unknown algorithm {algorithm}")


def number(text: str) -> float:
    return float(text) if "." in text else int(text)


def main() -> None:
    """Makes one pass, whatever the seconds: an interpreter does not warm up, and a pass is long."""
    source, target, features, size, classes, _, algorithm, *pairs = sys.argv[1:]
    points = np.fromfile(source, "<f8").reshape(-1, int(features))
    window = int(size)
    options = {key: number(value) for key, value in (pair.split("=") for pair in pairs)}
    model = create(algorithm, options, max(map(int, classes.split(","))))
    assignments: list[int] = []
    spent = 0.0
    for first in range(0, len(points), window):
        rows: list[dict[Any, float]] = [dict(enumerate(row)) for row in points[first : first + window].tolist()]
        start = time.process_time()
        for row in rows:
            model.learn_one(row)
        model.predict_one(rows[0])  # The first prediction makes the final clustering.
        spent += time.process_time() - start
        assignments += map(model.predict_one, rows)
    np.array(assignments, "<i8").tofile(target)
    print(len(points) / spent)


if __name__ == "__main__":
    main()

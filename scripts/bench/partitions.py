#!/usr/bin/env python3
"""Time a query on one partition of a table that has 10 of them, and of one that has 10,000."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time


def median_seconds(engine: str, partitions: int) -> float:
    with tempfile.TemporaryDirectory(prefix="partitions-") as home:

        def run(statements: str) -> float:
            start = time.perf_counter()
            environment = {**os.environ, "TROTTER_HOME": home}
            subprocess.run([engine, "hive", "-S", "-e", statements], env=environment, check=True, capture_output=True)
            return time.perf_counter() - start

        run(
            "CREATE TABLE t (n INT) PARTITIONED BY (day INT); SET hive.exec.dynamic.partition.mode=nonstrict;"
            f"INSERT INTO t PARTITION (day) SELECT i, i FROM (SELECT posexplode(split(space({partitions - 1}), ' '))"
            " AS (i, s)) days"
        )
        return statistics.median(run("SELECT sum(n) FROM t WHERE day = 7") for _ in range(21))


if __name__ == "__main__":
    for count in (10, 10_000):
        print(f"{count:6} partitions: {median_seconds(sys.argv[1], count) * 1000:.1f} ms")

#!/usr/bin/env python3
"""Run the benchmark's jobs under a memory limit: their time beside their time with none, peak RSS, and DuckDB's time."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
from compare import HERE, Digest, Job, Runner, agree, digest, engine_runner, read_job, run_duckdb
from inputs import generate

# A child's peak starts at its parent's, so a small process of its own starts the engine.
PEAK = """import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
open(sys.argv[1], "w").write(str(usage.ru_maxrss // 1024))
sys.exit(os.waitstatus_to_exitcode(status))"""


def with_limit(job: Job, limit: str) -> Job:
    settings = {"script.pig": f"SET trotter.memory '{limit}';\n", "script.hql": f"SET trotter.memory={limit};\n"}
    return {name: settings.get(name, "") + text for name, text in job.items()}


def best_of(runs: int, runner: Runner, job: Job, data: Path) -> tuple[float, Digest]:
    """The shortest time, and the last result."""
    times = []
    while True:
        with tempfile.TemporaryDirectory(prefix="out-") as out:
            start = time.perf_counter()
            runner(job, data, Path(out))
            times.append(time.perf_counter() - start)
            if len(times) == runs:
                return min(times), digest(job, Path(out))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", type=Path, default=sorted((HERE / "jobs").glob("*.txtar")))
    parser.add_argument("--engine", required=True)
    parser.add_argument("--limit", default="256MB")
    parser.add_argument("--scale", type=float, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--no-peer", action="store_true", help="leave DuckDB out")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "trotter-bench"))
    options = parser.parse_args()
    data = options.cache.resolve() / f"scale-{options.scale:g}-seed-{options.seed}"

    print(f"{'seconds':22} unlimited  limited  ratio  peak MB   duckdb")
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        peak = Path(scratch, "peak")
        engine = engine_runner(sys.executable, "-S", "-c", PEAK, str(peak), os.path.abspath(options.engine))
        limited_duckdb = partial(run_duckdb, memory_limit=options.limit.replace("B", "iB"), temp_directory=scratch)
        for path in options.jobs:
            job = read_job(path)
            generate(data, options.scale, options.seed, path.read_text())
            free, wanted = best_of(options.runs, engine, job, data)
            limited, result = best_of(options.runs, engine, with_limit(job, options.limit), data)
            peer = "-"
            try:
                if not options.no_peer:
                    seconds, wanted = best_of(1, limited_duckdb, job, data)
                    peer = f"{seconds:.2f}"
            except duckdb.OutOfMemoryException:
                peer = "fails"
            wrong += not agree(wanted, result)
            figures = f"{free:9.2f} {limited:8.2f} {limited / free:5.1f}x {peak.read_text():>8} {peer:>8}"
            print(f"{path.stem:22} {figures}", "" if agree(wanted, result) else "WRONG", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

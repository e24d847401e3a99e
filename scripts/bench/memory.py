#!/usr/bin/env python3
"""Run the benchmark's jobs under a memory limit: their time beside their time with none, peak RSS, and DuckDB's time."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
from compare import (
    Digest,
    add_input_options,
    agree,
    engine_runner,
    input_folder,
    job_files,
    read_job,
    run_duckdb,
    shortest_time,
    with_setting,
)
from inputs import generate

# A child's peak starts at its parent's, so a small process of its own starts the engine.
PEAK = """import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
open(sys.argv[1], "w").write(str(usage.ru_maxrss // 1024))
sys.exit(os.waitstatus_to_exitcode(status))"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_input_options(parser)
    parser.add_argument("--engine", required=True)
    parser.add_argument("--limit", default="256MB")
    parser.set_defaults(scale=5, runs=2)
    options = parser.parse_args()
    data = input_folder(options)

    print(f"{'seconds':22} unlimited  limited  ratio  peak MB   duckdb")
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        peak = Path(scratch, "peak")
        engine = engine_runner(sys.executable, "-S", "-c", PEAK, str(peak), os.path.abspath(options.engine))
        limited_duckdb = partial(run_duckdb, memory_limit=options.limit.replace("B", "iB"), temp_directory=scratch)
        for path in job_files(options):
            job = read_job(path)
            generate(data, options.scale, options.seed, path.read_text())
            results: list[Digest] = []
            free = shortest_time(options.runs, engine, job, data)
            limited = shortest_time(
                options.runs, engine, with_setting(job, "trotter.memory", options.limit), data, results
            )
            figures = f"{free:9.2f} {limited:8.2f} {limited / free:5.1f}x {peak.read_text():>8}"
            try:
                peer = f"{shortest_time(1, limited_duckdb, job, data, results):.2f}"
            except duckdb.OutOfMemoryException:
                peer = "fails"
                shortest_time(1, run_duckdb, job, data, results)
            wrong += not agree(*results)
            print(f"{path.stem:22} {figures} {peer:>8}", "" if agree(*results) else "WRONG", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

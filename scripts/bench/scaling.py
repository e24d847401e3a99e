#!/usr/bin/env python3
"""Run jobs of a large size and of ten times that, and show how their CPU time and memory grow.

scaling.py build/release/trotter [NAME...]
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

LOAD = "a0 = LOAD 'in' AS (k:int, v:int);\n"
TABLE = "CREATE TEMPORARY EXTERNAL TABLE t ({}) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '@IN@';\n"
CREATE = TABLE.format("k INT, v INT")
MOST_SECONDS = 10


def repeat(count: int, text: str, between: str = "") -> str:
    """`text` for each `i` from 1 to `count`, with `h` as the number before it."""
    return between.join(text.format(i=i, h=i - 1) for i in range(1, count + 1))


def chain(step: str) -> Callable[[int], str]:
    return lambda n: LOAD + repeat(n, step + "\n") + f"DUMP a{n};"


def with_chain(step: str) -> Callable[[int], str]:
    return lambda n: CREATE + f"WITH a0 AS (SELECT * FROM t){repeat(n, ', a{i} AS (' + step + ')')} SELECT * FROM a{n};"


GROUPED = LOAD + "g = GROUP a0 BY k; c = FOREACH g GENERATE group, SUM(a0.v); o = ORDER c BY $1; DUMP o;"
SUMMED = CREATE + "SELECT k, sum(v) AS s FROM t GROUP BY k ORDER BY s;"

# The smaller size, and the script for a size. The words rows, files, columns and line in a name say what input it gets.
JOBS: dict[str, tuple[int, Callable[[int], str]]] = {
    "pig rows": (100_000, lambda n: GROUPED),
    "pig files": (1000, lambda n: GROUPED),
    "pig line": (4_000_000, lambda n: "a = LOAD 'in' USING TextLoader(); b = FOREACH a GENERATE SIZE($0); DUMP b;"),
    "pig columns": (
        1000,
        lambda n: (
            f"a = LOAD 'in' AS ({repeat(n, 'c{i}:int', ',')}); f = FILTER a BY c1 >= 0;"
            f"b = FOREACH f GENERATE {repeat(n, 'c{i} + 1 AS d{i}', ',')}; o = ORDER b BY d1; DUMP o;"
        ),
    ),
    "pig untyped columns": (1000, lambda n: f"a = LOAD 'in'; b = FOREACH a GENERATE {repeat(n, '${h}', ',')}; DUMP b;"),
    "pig summed columns": (
        300,
        lambda n: (
            f"a = LOAD 'in' AS ({repeat(n, 'c{i}:int', ',')}); g = GROUP a BY c1;"
            f"b = FOREACH g GENERATE {repeat(n, 'SUM(a.c{i})', ',')}; DUMP b;"
        ),
    ),
    "pig dumps": (300, lambda n: repeat(n, "a{i} = LOAD 'in' AS (k:int); DUMP a{i};\n")),
    "pig stores": (30, lambda n: LOAD + repeat(n, "a{i} = FILTER a0 BY k == {i}; STORE a{i} INTO 'out{i}';\n")),
    "pig parameters": (1000, lambda n: repeat(n, "%declare p{i} {i}\n") + LOAD + repeat(n, "SET s{i} $p{i};\n")),
    "pig macro calls": (
        500,
        lambda n: "DEFINE m(x) RETURNS y { $y = FILTER $x BY k > 0; };\n" + chain("a{i} = m(a{h});")(n),
    ),
    "pig chained foreach": (500, chain("a{i} = FOREACH a{h} GENERATE k, v + 1 AS v;")),
    "pig chained filters": (500, chain("a{i} = FILTER a{h} BY v != -{i};")),
    "pig chained both": (250, chain("f = FILTER a{h} BY v != -{i}; a{i} = FOREACH f GENERATE k, v + 1 AS v;")),
    "pig chained groups": (100, chain("g = GROUP a{h} BY k; a{i} = FOREACH g GENERATE group AS k, MAX($1.v) AS v;")),
    "pig chained joins": (
        100,
        chain("b = FILTER a0 BY v > 0; j = JOIN a{h} BY k, b BY k; a{i} = FOREACH j GENERATE $0 AS k, $3 AS v;"),
    ),
    "pig chained sorts": (100, chain("o = ORDER a{h} BY v; a{i} = FILTER o BY v != -{i};")),
    "pig union": (
        300,
        lambda n: (
            repeat(n, "a{i} = LOAD 'in' AS (k:int, v:int);\n")
            + f"u = UNION ONSCHEMA {repeat(n, 'a{i}', ',')}; f = FILTER u BY k > 1; DUMP f;"
        ),
    ),
    "pig in list": (2000, lambda n: LOAD + f"b = FILTER a0 BY k IN ({repeat(n, '{i}', ',')}); DUMP b;"),
    "pig case arms": (
        500,
        lambda n: LOAD + f"b = FOREACH a0 GENERATE (CASE k {repeat(n, 'WHEN {i} THEN v + {i} ')} END); DUMP b;",
    ),
    "hive rows": (100_000, lambda n: SUMMED),
    "hive files": (1000, lambda n: SUMMED),
    "hive columns": (
        1000,
        lambda n: (
            TABLE.format(repeat(n, "c{i} INT", ","))
            + f"SELECT * FROM (SELECT {repeat(n, 'c{i} + 1 AS d{i}', ',')} FROM t WHERE c1 >= 0) s ORDER BY d1;"
        ),
    ),
    "hive summed columns": (
        300,
        lambda n: (
            TABLE.format(repeat(n, "c{i} INT", ",")) + f"SELECT {repeat(n, 'sum(c{i})', ',')} FROM t GROUP BY c1;"
        ),
    ),
    "hive statements": (200, lambda n: CREATE + repeat(n, "SELECT v FROM t WHERE k = {i};\n")),
    "hive variables": (300, lambda n: repeat(n, "SET hivevar:p{i}={i}; SELECT ${{p{i}}};\n")),
    "hive values": (2000, lambda n: CREATE + f"INSERT INTO t VALUES {repeat(n, '({i}, {h})', ',')};"),
    "hive chained queries": (19, with_chain("SELECT k, v + 1 AS v FROM a{h} WHERE v != -{i}")),
    "hive joins": (30, lambda n: CREATE + f"SELECT a0.v FROM t a0 {repeat(n, 'JOIN t a{i} ON a{h}.k = a{i}.k ')};"),
    "hive union": (150, lambda n: CREATE + repeat(n, "SELECT k, {i} AS i FROM t", " UNION ALL ") + ";"),
    "hive in list": (2000, lambda n: CREATE + f"SELECT v FROM t WHERE k IN ({repeat(n, '{i}', ',')});"),
    "hive case arms": (500, lambda n: CREATE + f"SELECT CASE k {repeat(n, 'WHEN {i} THEN v + {i} ')} END FROM t;"),
}


def write_input(folder: Path, name: str, size: int) -> None:
    folder.mkdir()
    words = name.split()
    row = repeat(size, "{i}", "\t") if "columns" in words else "x" * size if "line" in words else "{i}\t{h}"
    for number in range(size if "files" in words else 1):
        (folder / f"part-{number}").write_text(repeat(size if "rows" in words else 5, row + "\n"))


def measure(engine: str, name: str, size: int) -> tuple[float, float, str]:
    """Gives the CPU seconds, the peak megabytes, and what went wrong."""
    with tempfile.TemporaryDirectory(prefix="scaling-") as scratch:
        work = Path(scratch)
        write_input(work / "in", name, size)
        (work / "script").write_text(JOBS[name][1](size).replace("@IN@", f"{work}/in"))
        # A child's peak starts at its parent's size, so a small program stands between.
        command = ["/usr/bin/time", "-o", "used", "-f", "%M", engine]
        command += ["hive", "-S"] if name.startswith("hive") else []
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            [*command, "-f", "script"],
            cwd=work,
            env={**os.environ, "TROTTER_HOME": f"{work}/home"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS)),
            check=False,
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        fault = f"exit {done.returncode} {done.stderr.decode()[:100]!r}" if done.returncode else ""
        return seconds, int((work / "used").read_text().split()[-1]) / 1024, fault


def main() -> None:
    engine, *chosen = sys.argv[1:]
    print(f"{'job':22}{'size':>8}{'ms':>7}{'MB':>5}{'10x: ms':>9}{'MB':>5}{'growth':>8}")
    for name, (size, _) in JOBS.items():
        if not chosen or any(word in name for word in chosen):
            small, large = (measure(os.path.abspath(engine), name, each) for each in (size, 10 * size))
            figures = f"{small[0] * 1000:7.0f}{small[1]:5.0f}{large[0] * 1000:9.0f}{large[1]:5.0f}"
            print(f"{name:22}{size:8}{figures}{large[0] / small[0]:7.1f}x {small[2] or large[2]}", flush=True)


if __name__ == "__main__":
    main()

"""Scripts and data too large to keep as cases: past a limit they are refused, and below it they give the right rows.

limits_test.py build/release/trotter
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

MANY = 100_000
LOAD = "a = LOAD 'in' AS (k:int);\n"
LINES = "SET trotter.line.bytes '1MB';\na = LOAD '{}' USING TextLoader();\nb = FOREACH a GENERATE SIZE($0);\nDUMP b;"
TABLE = "CREATE TEMPORARY EXTERNAL TABLE t (k {}) LOCATION '${{system:user.dir}}/in';\n"
CREATE = TABLE.format("INT")


def repeat(count, text, between=""):
    return between.join(text.format(i=i, h=i - 1) for i in range(1, count + 1))


def nest(opening, inside, closing, count=MANY):
    return opening * count + inside + closing * count


def generate(expression):
    return LOAD + f"b = FOREACH a GENERATE {expression}; DUMP b;"


def pig(script, data="7\n"):
    return [], script, data


def hive(script, data="7\n"):
    return ["hive", "-S"], script, data


PIG_MACROS = "DEFINE m0(x) RETURNS y { $y = FILTER $x BY k > 0; };\n"
HIVE_MACROS = CREATE + "CREATE TEMPORARY MACRO m0(x INT) x + 1;\n"

# What the error must say, and the job.
REFUSED = [
    ("more than 1048576 bytes, from byte 2 on", pig(LINES.format("in"), "a\n" + "x" * 3_000_000)),
    ("more than 1048576 bytes, from byte 2 on", pig(LINES.format("in.gz"), "a\n" + "x" * 3_000_000)),
    ("nested more than 500 deep", pig(generate(nest("(", "k", ")")))),
    ("nested more than 500 deep", pig(generate(nest("(int)", "k", "")))),
    ("nested more than 500 deep", pig(generate(nest("{(", "1", ")}")))),
    ("nested more than 500 deep", pig(LOAD + f"b = FILTER a BY {nest('NOT (', 'k == 1', ')')};")),
    ("nested more than 500 deep", pig(LOAD + f"b = DISTINCT {nest('(FILTER ', 'a', ' BY true)')};")),
    ("expected an alias", pig(LOAD + "DUMP " + "(a " * MANY)),
    ("nested more than 500 deep", hive("SELECT " + nest("(", "1", ")"))),
    ("nested more than 500 deep", hive(nest("SELECT * FROM (", "SELECT 1", ") t"))),
    ("more than 500", hive(CREATE + "SELECT 1 FROM t" + repeat(20_000, ", t t{i}"))),
    ("more than 500", hive(repeat(20_000, "SELECT 1 UNION SELECT 2", " EXCEPT "))),
    ("more than 200 deep", hive(TABLE.format(nest("ARRAY<", "INT", ">")))),
    ("more than 2000 operations", pig(generate(repeat(MANY, "k", "+")))),
    ("more than 2000 operations", hive("SELECT " + repeat(MANY, "1", "+"))),
    ("more than 50000 operations", pig(LOAD + "a = DISTINCT a;" * 50_001 + "DUMP a;")),
    ("more than 100", pig(f"a = LOAD 'in' AS (x:{nest('(', 'y', ')')});")),
    ("longer than 4 MB", pig("%declare p0 abcd\n" + repeat(60, "%declare p{i} $p{h}$p{h}\n"))),
    (
        "more than 4 MB",
        pig(
            PIG_MACROS
            + repeat(50, "DEFINE m{i}(x) RETURNS y {{ z = m{h}($x); $y = m{h}(z);" + " " * 1000 + "}};\n")
            + LOAD
            + "b = m50(a);"
        ),
    ),
    (
        "more than 100 deep",
        pig(PIG_MACROS + repeat(200, "DEFINE m{i}(x) RETURNS y {{ $y = m{h}($x); }};\n") + LOAD + "b = m200(a);"),
    ),
    ("more than 32 deep", pig("run script;")),
    ("more than 32 deep", hive("source script;")),
    ("longer than 64 MB", hive("SET hivevar:a=abcd;" + "SET hivevar:a=${a}${a};" * 60)),
    (
        "more than 20000 times",
        hive(
            HIVE_MACROS + repeat(40, "CREATE TEMPORARY MACRO m{i}(x INT) m{h}(x) + m{h}(x);") + "SELECT m40(k) FROM t"
        ),
    ),
    (
        "more than 200 deep",
        hive("WITH a0 AS (SELECT 1)" + repeat(300, ", a{i} AS (SELECT * FROM a{h})") + " SELECT * FROM a300"),
    ),
    ("backtracks too much", pig(generate(f"REGEX_EXTRACT('{'a' * 50}!', '(a+)+(a+)+$', 1)"))),
    ("nests too deeply", pig(generate(f"REGEX_EXTRACT('a', '{nest('(', 'a', ')')}', 1)"))),
    ("more than 100000", pig(f"a = LOAD '{'{a,b}' * 40}'; DUMP a;")),
]

# The output, and the job.
ANSWERED = [
    ("(1)\n(900000)\n", pig(LINES.format("in"), "a\n" + "x" * 900_000)),
    ("(1)\n(900000)\n", pig(LINES.format("in.gz"), "a\n" + "x" * 900_000)),
    ("(13300)\n", pig(generate(repeat(1900, "k", "+")))),
    ("(7)\n", pig(LOAD + "a = FILTER a BY k > 0;" * 49_000 + "DUMP a;")),
    ("(7)\n", pig(LOAD + f"b = FILTER a BY {repeat(1500, 'k == {i}', ' OR ')}; DUMP b;")),
    (
        "(207)\n",
        pig(
            LOAD + "a = ORDER a BY k; a = FILTER a BY k > 6; a = FOREACH a GENERATE k + 1 AS k;" * 200 + "DUMP a;",
            "6\n7\n",
        ),
    ),
    # A null test gives null, and each branch is widened by the ones before it.
    (
        "(6.0)\n()\n(-1.0)\n(0.5)\n()\n",
        pig(
            generate(f"(CASE k WHEN 0 THEN 0.5 {repeat(300, 'WHEN {i} THEN {h} ')} WHEN 400 THEN NULL ELSE -1 END)"),
            "7\n\n301\n0\n400\n",
        ),
    ),
    ("7\n", hive(CREATE + "SELECT a0.k FROM t a0 " + repeat(60, "JOIN t a{i} ON a{h}.k = a{i}.k "))),
    ("1\n", hive(nest("SELECT * FROM (", "SELECT 1", ") t", 150))),
    ("false\n", hive(f"SELECT repeat('a', 5000) LIKE '{'%a' * 30}%b_'")),
]

# Data that nests without end is bad data, which may be an error or a null, but is never a crash.
SURVIVED = [
    pig("a = LOAD 'in' AS (m:map[], t:tuple()); DUMP a;", nest("[a#", "", "]") + "\t" + nest("(", "", ")")),
    pig("a = LOAD 'in' USING JsonLoader('a:map[]'); DUMP a;", nest('{"a":', "1", "}")),
    pig(
        "a = LOAD 'in' USING com.twitter.elephantbird.pig.load.JsonLoader('-nestedLoad'); DUMP a;",
        nest('{"a":', "1", "}"),
    ),
    pig(f"a = LOAD '{nest('{', 'in', '}', 5000)}'; DUMP a;"),
    hive(TABLE.format("STRING") + "SELECT get_json_object(k, '$.a') FROM t", nest('{"a":', "1", "}")),
    hive(TABLE.format("STRING") + "SELECT xpath_int(k, 'count(//a)') FROM t", nest("<a>", "", "</a>", 10 * MANY)),
    hive(f"SELECT xpath_int('<a/>', '{nest('(', '1', ')')}')"),
]


def run(engine, job):
    words, script, data = job
    with tempfile.TemporaryDirectory(prefix="limits-") as scratch:
        work = Path(scratch)
        (work / "script").write_text(script)
        (work / "in").mkdir()
        (work / "in" / "part").write_text(data)
        (work / "in.gz").write_bytes(gzip.compress(data.encode(), 1))
        environment = {**os.environ, "TROTTER_HOME": f"{work}/home"}
        command = [engine, *words, "-f", "script"]
        return subprocess.run(command, cwd=work, env=environment, capture_output=True, text=True, check=False)


def main():
    engine = os.path.abspath(sys.argv[1])
    # A limit that fails to hold must not take the machine with it.
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    checks = [(job, lambda done, said=said: done.returncode > 0 and said in done.stderr) for said, job in REFUSED]
    checks += [(job, lambda done, rows=rows: done.returncode == 0 and done.stdout == rows) for rows, job in ANSWERED]
    checks += [(job, lambda done: done.returncode >= 0) for job in SURVIVED]
    failures = 0
    for job, holds in checks:
        if not holds(done := run(engine, job)):
            failures += 1
            print(
                f"{job[1][:150]!r}\n  exit {done.returncode}: {done.stdout[:100]!r} {done.stderr[:200]!r}", flush=True
            )
    print(f"{len(checks) - failures} of {len(checks)} hold")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Time Lua functions against built-in expressions, a bare LuaJIT loop and DuckDB's Python functions.

    scripts/bench/lua.py build/release/trotter build/env/bin/luajit

It needs duckdb, and numpy and pandas for its functions. What a function adds is its job's time less that of a job
that reads and groups the same columns with built-ins. DuckDB reads the same file, and calls its functions a row at a
time, as it does by default.
"""

from __future__ import annotations

import argparse
import os
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

FUNCTIONS = """
local udf = require "trotter"
return {
  score = udf.scalar("double", function(units, price) return units * price * 1.25 + 3 end),
  item = udf.scalar("chararray", function(title)
    local at = title:find("Item ", 1, true) + 5
    return "#" .. title:sub(at, title:find(" ", at, true) - 1)
  end),
  slug = udf.scalar("chararray", function(title) return (title:lower():gsub("%s+", "-")) end),
  spread = udf.aggregate("double", {
    init = function() return { low = math.huge, high = -math.huge } end,
    step = function(state, x)
      state.low, state.high = math.min(state.low, x), math.max(state.high, x)
      return state
    end,
    merge = function(a, b) return { low = math.min(a.low, b.low), high = math.max(a.high, b.high) } end,
    finish = function(state) return state.high - state.low end,
  }),
}
"""

# It times only the calls, on values that are already in Lua, and reads them in runs so that the heap stays small.
BARE = """
package.loaded.trotter = { scalar = function(_, f) return f end, aggregate = function(_, steps) return steps end }
local functions, job = dofile "f.lua", ...
local item, slug, spread = functions.item, functions.slug, functions.spread
local keys, prices, titles, states, count, total, seconds = {}, {}, {}, {}, 0, 0, 0
local loops = {
  string = function() for i = 1, count do total = total + #item(titles[i]) end end,
  pattern = function() for i = 1, count do total = total + #slug(titles[i]) end end,
  aggregate = function()
    for i = 1, count do states[keys[i]] = spread.step(states[keys[i]] or spread.init(), prices[i]) end
  end,
}
local function timed(loop)
  local start = os.clock()
  loop()
  seconds, count = seconds + os.clock() - start, 0
end
for line in io.lines "rows.tsv" do
  local key, price, title = line:match "^(%d+)\\t%d+\\t([^\\t]*)\\t(.*)"
  count = count + 1
  keys[count], prices[count], titles[count] = tonumber(key), tonumber(price), job ~= "aggregate" and title
  if count == 2048 then timed(loops[job]) end
end
timed(loops[job])
timed(function() for _, state in pairs(states) do total = total + spread.finish(state) end end)
print(seconds, total)
"""

START = "REGISTER 'f.lua' USING lua; r = LOAD 'rows.tsv' AS (key:int, units:int, price:double, title:chararray);"
SUM = "total = FOREACH (GROUP t ALL) GENERATE SUM(t.x); DUMP total;"
ROWS = "FOREACH r GENERATE {} AS x"
GROUPS = "FOREACH (GROUP r BY key) GENERATE {} AS x"
# For each: the job in Lua, and the job without it.
JOBS = {
    "numeric": (ROWS.format("score(units, price)"), ROWS.format("units * price * 1.25 + 3")),
    "string": (ROWS.format("SIZE(item(title))"), ROWS.format("SIZE(title)")),
    "pattern": (ROWS.format("SIZE(slug(title))"), ROWS.format("SIZE(title)")),
    "aggregate": (GROUPS.format("spread(r.price)"), GROUPS.format("MAX(r.price) - MIN(r.price)")),
}
# DuckDB has no aggregates in Python, so that one is a function of each group's list.
QUERIES = {
    "numeric": "SELECT sum(score(units, price)) FROM rows",
    "string": "SELECT sum(length(item(title))) FROM rows",
    "pattern": "SELECT sum(length(slug(title))) FROM rows",
    "aggregate": "SELECT sum(x) FROM (SELECT spread(list(price)) AS x FROM rows GROUP BY key)",
}


def write_rows(path: Path, rows: int) -> None:
    """Each group has 50 rows."""
    duckdb.sql(f"""COPY (SELECT hash(i) % {rows // 50}, hash(i, 1) % 100, hash(i, 2) % 100000 / 100,
        'Notes on  Item ' || hash(i, 3) % 1000000 || ' in Stock' FROM range({rows}) t(i))
        TO '{path}' (DELIMITER '\t', HEADER false)""")


def best(runs: int, work: Callable[[], object]) -> tuple[float, float]:
    """The least wall time, and the least processor time of child processes."""
    walls, processors = [], []
    for _ in range(runs):
        before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        work()
        walls.append(time.perf_counter() - start)
        processors.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    return min(walls), min(processors)


def item(title: str) -> str:
    at = title.find("Item ") + 5
    return "#" + title[at : title.find(" ", at)]


def spread(prices: list[float]) -> float:
    low, high = float("inf"), float("-inf")
    for price in prices:
        low, high = min(low, price), max(high, price)
    return high - low


def duckdb_seconds(job: str, path: Path) -> float:
    database = duckdb.connect()
    spaces = re.compile(r"\s+")
    functions: dict[str, tuple[Callable[..., object], list[str], str]] = {
        "score": (lambda units, price: units * price * 1.25 + 3, ["INT", "DOUBLE"], "DOUBLE"),
        "item": (item, ["TEXT"], "TEXT"),
        "slug": (lambda title: spaces.sub("-", title.lower()), ["TEXT"], "TEXT"),
        "spread": (spread, ["DOUBLE[]"], "DOUBLE"),
    }
    for name, (function, parameters, result) in functions.items():
        database.create_function(name, function, list(map(duckdb.sqltype, parameters)), duckdb.sqltype(result))
    database.sql(f"""CREATE VIEW rows AS FROM read_csv('{path}', delim = '\t', auto_detect = false,
        columns = {{key: 'INT', units: 'INT', price: 'DOUBLE', title: 'TEXT'}})""")
    return best(1, lambda: database.sql(QUERIES[job]).fetchall())[0]


def measure(job: str, engine: Path, luajit: Path, folder: Path, runs: int) -> str:
    def output(*command: str | Path) -> str:
        environment = {**os.environ, "TROTTER_HOME": str(folder / "home")}
        return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout

    def run(relation: str) -> float:
        return float(output(engine, "-e", f"{START} t = {relation}; {SUM}").strip("()\n"))

    in_lua, without = JOBS[job]
    wall, processor = best(runs, lambda: run(in_lua))
    plain_wall, plain_processor = best(runs, lambda: run(without))
    line = f"{job:10} {wall:.3f} s, {wall / plain_wall:.2f}x the built-ins' {plain_wall:.3f} s"
    if job == "numeric":
        expected = run(without)
    else:
        bare, expected = min(tuple(map(float, output(luajit, "bare.lua", job).split())) for _ in range(2))
        line += f"; adds {(wall - plain_wall) / bare:.2f}x the bare loop's {bare:.3f} s"
        line += f" ({(processor - plain_processor) / bare:.2f}x in processor time)"
    if abs(run(in_lua) / expected - 1) > 1e-9:
        raise SystemExit(f"{job}: the results differ")
    peer = duckdb_seconds(job, folder / "rows.tsv")
    return f"{line}; {peer / wall:.1f}x as fast as DuckDB's {peer:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("engine", type=Path)
    parser.add_argument("luajit", type=Path)
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lua-bench-") as name:
        folder = Path(name)
        (folder / "f.lua").write_text(FUNCTIONS)
        (folder / "bare.lua").write_text(BARE)
        write_rows(folder / "rows.tsv", arguments.rows)
        for job in arguments.jobs:
            print(measure(job, arguments.engine.resolve(), arguments.luajit.resolve(), folder, arguments.runs))


if __name__ == "__main__":
    main()

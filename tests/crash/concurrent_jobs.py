"""Eight processes make 50 inserts each, while one job rewrites the table in place and two read it."""

from __future__ import annotations

import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from writes import Machine, hive

WRITERS = 8
INSERTS = 50
WHOLE = "SELECT writer, n FROM t"
# Each insert's two rows come from different scans.
HALVES = f"{WHOLE} WHERE p = 'all' UNION ALL {WHOLE} WHERE p <> 'all'"


def inserts(writer: int) -> str:
    """Each adds a row to two partitions, of which one is new to every writer every ten inserts."""
    return "".join(
        f"INSERT INTO t PARTITION (p) VALUES ({writer}, {n}, 'all'), ({writer}, {n}, 'batch{n // 10}');"
        for n in range(INSERTS)
    )


def count_inserts(machine: Machine, query: str = WHOLE) -> int:
    rows = Counter(tuple(map(int, line.split())) for line in machine.run(hive(query)).splitlines())
    assert set(rows.values()) <= {2}, f"a reader sees half an insert, or one twice: {rows}"
    assert all(n == 0 or (writer, n - 1) in rows for writer, n in rows), f"an earlier insert is missing: {rows}"
    return len(rows)


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="jobs-") as folder, ThreadPoolExecutor(WRITERS + 3) as pool:
        machine = Machine(sys.argv[1], f"{folder}/root")
        create = "CREATE TABLE IF NOT EXISTS t (writer INT, n INT) PARTITIONED BY (p STRING);"
        machine.run(hive(create))
        writers = [pool.submit(machine.run, hive(inserts(writer))) for writer in range(WRITERS)]

        def repeat(work: Callable[[], object]) -> int:
            times = 0
            while not all(writer.done() for writer in writers):
                work()
                times += 1
            return times

        rewrite = hive("INSERT OVERWRITE TABLE t PARTITION (p) SELECT * FROM t")
        rewriter = pool.submit(repeat, lambda: machine.run(rewrite))
        readers = [pool.submit(repeat, partial(count_inserts, machine, query)) for query in (WHOLE, HALVES)]
        for writer in writers:
            writer.result()
        print(f"{sum(reader.result() for reader in readers)} reads and {rewriter.result()} rewrites ran meanwhile")
        assert count_inserts(machine) == WRITERS * INSERTS
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Jobs several times the size of trotter.memory must spill, give the rows that they give in memory, and leave nothing."""

import hashlib
import os
import random
import resource
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ENGINE = os.path.abspath(sys.argv.pop(1))
ROWS = 400_000
PIG = "a = LOAD 'rows' AS (id:long, hot:int, spread:int, text:chararray); b = FOREACH a GENERATE *;\n"
HIVE = """CREATE TEMPORARY EXTERNAL TABLE a (id BIGINT, hot INT, spread INT, text STRING)
          ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '{folder}/rows';\n"""

# In these the order of the rows is part of the answer.
ORDERED = {
    "sort": "r = ORDER a BY text DESC, id;",
    "stable sort of one key": "r = ORDER a BY hot;",
    "large limit": "r = LIMIT (ORDER a BY text, id) 300000;",
    "rank": "r = RANK a BY hot;",
    "dense rank": "r = RANK a BY spread DENSE;",
    "row numbers": "r = RANK a;",
    "replicated join": "r = JOIN a BY id LEFT, (FILTER b BY id % 7 > 0) BY id USING 'replicated';",
    "nested order of everything": "r = FOREACH (GROUP a ALL) { s = ORDER a BY text, id; GENERATE s; };",
    "nested distinct of everything": "r = FOREACH (GROUP a ALL) { d = DISTINCT a; GENERATE d; };",
}
UNORDERED = {
    "aggregate": "r = FOREACH (GROUP a BY (id / 2, hot)) GENERATE FLATTEN(group), MAX(a.text), SUM(a.spread);",
    "distinct": "r = DISTINCT (UNION a, b);",
    "bags": "r = FOREACH (GROUP a BY spread) { s = ORDER a BY id; GENERATE group, s; };",
    "top of each": "r = FOREACH (GROUP a BY spread) { s = ORDER a BY id; t = LIMIT s 3; GENERATE t; };",
    "cogroup": "r = FOREACH (COGROUP a BY id, b BY id - 9) GENERATE group, a.text, b.text;",
    "full join": "r = JOIN a BY id FULL, b BY id - 1000;",
    "join on one key": "r = JOIN (FILTER a BY id < 3) BY hot LEFT, b BY hot USING 'replicated';",
    "cross": "r = CROSS (LIMIT a 2), (RANK b);",
}
QUERIES = {
    "windows": "SELECT id, lag(text) OVER (PARTITION BY spread ORDER BY id) FROM a",
    "one window": "SELECT id, lead(text) OVER (ORDER BY text, id), sum(spread) OVER (ORDER BY text, id) FROM a",
    "anti join": "SELECT id FROM a x WHERE NOT EXISTS (SELECT 1 FROM a y WHERE x.id = y.id + 1 AND x.text < y.text)",
    "collected": "SELECT spread, sort_array(collect_set(text)), percentile(id, 0.5) FROM a GROUP BY spread",
}


class LargerThanMemory(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "spill").mkdir()
        (cls.folder / "rows").mkdir()
        chance = random.Random(8)
        with (cls.folder / "rows" / "part").open("w") as rows:
            for row in range(ROWS):
                hot = 0 if chance.random() < 0.9 else chance.randrange(5)
                print(
                    row,
                    hot,
                    chance.randrange(50_000),
                    chance.randbytes(chance.randrange(1, 60)).hex(),
                    sep="\t",
                    file=rows,
                )

    def run_engine(self, words, *settings, **options):
        environment = {**os.environ, "TROTTER_HOME": str(self.folder / "home")}
        given = [
            word
            for setting in settings
            for word in (["--hiveconf", setting] if words[0] == "hive" else [f"-D{setting}"])
        ]
        command = [ENGINE, words[0], *given, *words[1:]] if words[0] == "hive" else [ENGINE, *given, *words]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, check=False, **options)

    def check(self, words, ordered):
        digests = []
        for memory in ["7.5GB", "16MB"]:
            done = self.run_engine(words, f"trotter.memory={memory}", "trotter.tmp=spill", "trotter.threads=2")
            self.assertEqual(done.returncode, 0, done.stderr.decode())
            self.assertEqual(b"spilled" in done.stderr, memory == "16MB", done.stderr.decode())
            self.assertGreater(len(done.stdout), ROWS)
            digests.append(
                hashlib.sha1(done.stdout if ordered else b"\n".join(sorted(done.stdout.split(b"\n")))).digest()
            )
        self.assertEqual(*digests)
        self.assertEqual(list((self.folder / "spill").iterdir()), [])

    def test_pig(self):
        for name, script in (ORDERED | UNORDERED).items():
            with self.subTest(name):
                self.check(["-e", f"{PIG}{script} DUMP r;"], name in ORDERED)

    def test_hive(self):
        for name, query in QUERIES.items():
            with self.subTest(name):
                self.check(["hive", "-e", HIVE.format(folder=self.folder) + query], False)

    def test_integer_keys_against_a_plain_count(self):
        """Keys that recur, are null, are negative, and share their low bits."""
        wanted = Counter()
        for line in (self.folder / "rows" / "part").read_text().splitlines():
            _, hot, spread, _ = line.split("\t")
            wanted["" if hot == "1" else int(spread) % 900 - 450 + int(hot) * 65536] += 1
        script = (
            "r = FOREACH (GROUP a BY (hot == 1 ? null : spread % 900 - 450 + hot * 65536)) GENERATE group, COUNT(a);"
        )
        for spill in ["auto", "always"]:
            done = self.run_engine(["-e", f"{PIG}{script} DUMP r;"], f"trotter.spill={spill}")
            self.assertEqual(sorted(done.stdout.decode().split()), sorted(f"({k},{n})" for k, n in wanted.items()))

    def test_what_a_crash_left_is_swept(self):
        (self.folder / "spill" / "trotter-spill-Ab12Cd").touch()
        self.check(["-e", f"{PIG}{ORDERED['sort']} DUMP r;"], True)

    def test_a_missing_spill_folder_is_made(self):
        script = f"{PIG}r = ORDER (LIMIT a 5) BY text; DUMP r;"
        done = self.run_engine(["-e", script], "trotter.spill=always", "trotter.tmp=missing")
        self.assertEqual(done.returncode, 0, done.stderr.decode())
        self.assertEqual(list((self.folder / "missing").iterdir()), [])

    def test_no_room_to_spill(self):
        done = self.run_engine(
            ["-e", f"{PIG}{ORDERED['sort']} STORE r INTO 'out';"],
            "trotter.memory=16MB",
            "trotter.tmp=spill",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
        )
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(f"cannot spill to {self.folder}/spill", done.stderr.decode())
        self.assertEqual([path.name for path in self.folder.iterdir() if "out" in path.name], [])


if __name__ == "__main__":
    unittest.main()

"""What trotter tells of a run: the summary, unreadable values, EXPLAIN, ILLUSTRATE and the progress bar."""

import gzip
import os
import pty
import re
import select
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ENGINE = str(Path(sys.argv.pop(1)).resolve())
TINY = ["-Dtrotter.batch.rows=2", "-Dtrotter.morsel.bytes=16"]
STRICT = ["-Dtrotter.strict=true"]
CSV = "org.apache.pig.piggybank.storage.CSVExcelStorage"
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"


class Workplace(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.variables = {**os.environ, "HOME": str(self.folder), "TROTTER_HOME": str(self.folder / "home")}

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())

    def pig(self, script, flags=(), fails=False):
        done = subprocess.run(
            [ENGINE, *flags, "-e", script],
            check=False,
            cwd=self.folder,
            env=self.variables,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode != 0, fails, done.stderr)
        return done

    def hive(self, script, flags=(), fails=False):
        return self.pig(script, [*flags, "hive"], fails)

    def table(self, name, columns, row_format=COMMAS):
        return (
            f"DROP TABLE IF EXISTS {name}; "
            f"CREATE EXTERNAL TABLE {name} ({columns}) {row_format} LOCATION '{self.folder}/{name}'; "
        )

    def says(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)


class Summary(Workplace):
    def test_rows_and_bytes_of_each_input_and_output(self):
        self.write("t/a", "1,x\n2,y\n3,z\n")
        script = "t = LOAD 't' USING PigStorage(',') AS (n:int, s); f = FILTER t BY n > 1; STORE f INTO 'f'; STORE t INTO 'g';"
        self.assertRegex(
            self.pig(script).stderr,
            r"^read 3 rows \(12 B\) from t\nwrote 2 rows \(8 B\) to f\nwrote 3 rows \(12 B\) to g\ntook .*s\n$",
        )
        errors = self.hive(self.table("t", "n INT, s STRING") + "CREATE TABLE u AS SELECT s FROM t WHERE n < 3").stderr
        self.says(errors, "read 3 rows (12 B) from default.t\nwrote 2 rows (4 B) to default.u\n")

    def test_it_can_be_silenced_but_warnings_stay(self):
        self.write("in", "1\n?!\n")
        errors = self.pig("a = LOAD 'in' AS (n:int); DUMP a;", ["-Dtrotter.summary=false"]).stderr
        self.assertEqual(
            errors, "warning: in:2: '?!' cannot be read as int. In the column 'n' of in, 1 value became null\n"
        )

    def test_a_bad_setting_fails_the_job_before_it_stores(self):
        self.write("in", "1\n")
        self.pig("a = LOAD 'in'; STORE a INTO 'out';", ["-Dtrotter.summary=maybe"], fails=True)
        self.assertFalse((self.folder / "out").exists())


class Unreadable(Workplace):
    def test_counts_and_first_place_whatever_the_morsels(self):
        self.write("t/a", "1,1\n" * 50 + ",\n")
        self.write("t/b.gz", "1,1\r\n" * 70 + "x1,2\r\n3,y1\r\n")
        self.write("t/c", "x2,1\n" * 30)
        for flags in ([], TINY, ["-Dtrotter.optimiser=false"]):
            for errors in (
                self.pig("t = LOAD 't' USING PigStorage(',') AS (n:int, v:double); DUMP t;", flags).stderr,
                self.hive(self.table("t", "n INT, v DOUBLE") + "SELECT * FROM t", flags).stderr,
                self.hive(
                    self.table("t", "n STRING, v STRING", OPEN_CSV) + "SELECT int(n), v + 1 FROM t", flags
                ).stderr,
            ):
                self.assertRegex(errors, r"t/b.gz:71: 'x1' .* 'n' .* 31 values became null")
                self.assertRegex(errors, r"t/b.gz:72: 'y1' .* 'v' .* 1 value became null")

    def test_a_value_counts_once_and_is_placed_wherever_it_is_cast(self):
        self.write("in", "1\t5\tx1\n2\tx1\t7\n3\t6\t8\n")
        for script, column in (
            ("a = LOAD 'in'; SPLIT a INTO b IF $1 > 5, c IF $1 <= 5; u = UNION b, c; DUMP u;", "$1"),
            ("a = LOAD 'in' AS (k:int, v:int); b = LIMIT (ORDER a BY k) 2; DUMP b;", "v"),
            ("a = LOAD 'in' AS (k, v); b = FOREACH (GROUP a ALL) GENERATE SUM(a.v); DUMP b;", "v"),
            ("a = LOAD 'in' AS (k, v); b = FOREACH (ORDER a BY k) GENERATE (int) v; DUMP b;", "v"),
            ("a = LOAD 'in' AS (k:int, v:int); STORE a INTO 'in' USING PigStorage(',', '-overwrite true');", "v"),
        ):
            self.says(self.pig(script).stderr, "in:2: 'x1'", f"'{column}' of in, 1 value became null")

    def test_members_of_nested_values_count(self):
        self.write("in", "(1,2)\t{(3)}\n(1,x)\t{(y),(z)}\n")
        errors = self.pig("a = LOAD 'in' AS (t:(p:int, q:int), b:{(r:int)}); DUMP a;").stderr
        self.says(errors, "in:2: 'x'", "'t' of in, 1 value", "'b' of in, 2 values")
        self.write("t/a", "1\x022\n3\x02x\n")
        self.says(self.hive(self.table("t", "l ARRAY<INT>") + "SELECT * FROM t").stderr, "t/a:2: 'x'", "1 value")

    def test_missing_and_guarded_values_do_not_count(self):
        self.write("t/a", "1,\\N\n2,\n3\n4, \n")
        self.hive(self.table("t", "k INT, v INT") + "SELECT * FROM t", STRICT)
        self.write("in", "1\nNA\n")
        done = self.pig("a = LOAD 'in' AS (s:chararray); b = FILTER a BY s != 'NA' AND (int) s > 0; DUMP b;", STRICT)
        self.assertEqual(done.stdout, "(1)\n")

    def test_each_cause_has_its_place_and_fix_and_strict_makes_it_an_error(self):
        for text, pig_type, hive_type, place, cause, pig_fix, hive_fix in (
            ("a;1\nb;2\n", "int", "INT", 1, "separator ','", "PigStorage(';')", "TERMINATED BY ';'"),
            ("k,v\na,1\n", "int", "INT", 1, "header", "SKIP_INPUT_HEADER", "skip.header.line.count"),
            ("a,2024-02-01\nb,01/02/2024\n", "datetime", "DATE", 2, "yyyy-MM-dd", "ToDate(v", "unix_timestamp(v"),
            ("a|1\nb|1,5\n", "double", "DOUBLE", 2, "decimal comma", "REPLACE(v", "replace(v"),
        ):
            self.write("t/a", text)
            mark = "|" if "|" in text else ","
            scripts = [
                (self.pig, f"t = LOAD 't' USING {loader}('{mark}') AS (k, v:{pig_type}); STORE t INTO '@';", pig_fix)
                for loader in ("PigStorage", CSV)
            ]
            table = self.table("t", f"k STRING, v {hive_type}", COMMAS.replace(",", mark))
            scripts.append((self.hive, table + "INSERT OVERWRITE LOCAL DIRECTORY '@' SELECT * FROM t", hive_fix))
            for run, script, fix in scripts:
                with self.subTest(cause=cause, script=script), tempfile.TemporaryDirectory() as scratch:
                    out = Path(scratch) / "out"
                    script = script.replace("@", str(out))
                    self.says(run(script, STRICT, fails=True).stderr, f"error: t/a:{place}: ", cause, fix)
                    self.assertFalse(out.exists())
                    self.says(run(script).stderr, f"warning: t/a:{place}: ", cause, fix)

    def test_a_header_over_text_is_noticed_unless_it_is_filtered(self):
        self.write("in", "Name\tCity\nann\trome\n")
        load = "a = LOAD 'in' AS (name:chararray, city:chararray);"
        self.says(self.pig(load + "DUMP a;").stderr, "in:1: ", "header")
        self.assertNotIn("warning", self.pig(load + "b = FILTER a BY name != 'Name'; DUMP b;").stderr)

    def test_lines_that_cannot_be_read_count(self):
        self.write("t/a", '{"n":1}\n\noops\n{"n":2}\n[\n')
        regex = (
            "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' WITH SERDEPROPERTIES ('input.regex'='.*:(.).')"
        )
        json = "ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe' WITH SERDEPROPERTIES ('ignore.malformed.json'='true')"
        for run, script in (
            (self.pig, "t = LOAD 't' USING JsonLoader('n:int'); DUMP t;"),
            (self.hive, self.table("t", "n INT", regex) + "SELECT n FROM t"),
            (self.hive, self.table("t", "n INT", json) + "SELECT n FROM t"),
        ):
            self.says(run(script).stderr, "warning: t/a:3: the line", "2 lines")
            self.says(run(script, STRICT, fails=True).stderr, "error: t/a:3: the line", "oops")


class Plans(Workplace):
    def setUp(self):
        super().setUp()
        self.write("sales/a", "".join(f"{n},{n % 1000},{n % 7}\n" for n in range(100_000)))
        self.write("shops/a", "".join(f"{n},shop{n}\n" for n in range(990, 1100)))
        self.script = """sales = LOAD 'sales' USING PigStorage(',') AS (id:int, shop:int, units:int);
            shops = LOAD 'shops' USING PigStorage(',') AS (key:int, name:chararray);
            ids = FOREACH sales GENERATE id; late = FILTER sales BY id >= 98000;
            joined = JOIN late BY shop, shops BY key; groups = GROUP joined BY name;
            totals = FOREACH groups GENERATE group AS name, SUM(joined.units) AS total;"""
        self.tables = self.table("sales", "id INT, shop INT, units INT") + self.table("shops", "key INT, name STRING")
        self.query = (
            "SELECT name, sum(units) AS total FROM sales JOIN shops ON shop = key WHERE id >= 98000 GROUP BY name"
        )

    def both(self, pig_words, hive_words):
        return (
            self.pig(f"{self.script} {pig_words} totals;").stdout,
            self.hive(f"{self.tables} {hive_words} {self.query}").stdout,
        )

    def test_explain_is_a_tree_in_the_scripts_names(self):
        for tree in self.both("EXPLAIN", "EXPLAIN"):
            self.assertRegex(tree, r"(?s)^Output: name.*total.*└ Join inner on shop == key.*Filter id >= 98000.*Scan")

    def test_shared_work_is_drawn_once(self):
        tree = self.pig(self.script + "STORE joined INTO 'a'; STORE totals INTO 'b'; EXPLAIN;").stdout
        self.assertEqual(tree.count("Join"), 1)
        self.says(tree, "the rows of [1]")

    def test_dot_has_an_edge_for_each_input_and_escapes_its_labels(self):
        for dot in self.both("EXPLAIN -dot", "EXPLAIN -dot"):
            self.assertRegex(dot, r"(?s)^digraph plan \{.*\}\n$")
            self.assertEqual(dot.count(" -> "), dot.count("[label=") - 1)
        self.says(self.hive("EXPLAIN DOT SELECT 'a\"b'").stdout, 'a\\"b')

    def test_analyze_measures_each_operator(self):
        for tree in self.both("EXPLAIN ANALYZE", "EXPLAIN ANALYZE"):
            for rows, operator in (("100,000", "Scan"), ("2,000", "Filter"), ("20", "Join"), ("10", "Output")):
                self.assertRegex(tree, rf"(?m)^ +{rows} +[\d.]+ m?s +[\d.]+ \w?B +[│├└ ]*{operator}")
        tree = self.pig(self.script + "sorted = ORDER sales BY units; EXPLAIN -analyze sorted;").stdout
        self.assertRegex(tree, r"MB +[└ ]*Sort")

    def test_analyze_writes_nothing(self):
        self.pig(self.script + "STORE totals INTO 'out';")
        self.write("s.pig", self.script + "STORE totals INTO 'new';")
        self.says(self.pig("explain -analyze -script s.pig").stdout, "Output into")
        self.assertFalse((self.folder / "new").exists())
        done = self.hive(
            self.tables + "EXPLAIN ANALYZE INSERT OVERWRITE TABLE shops SELECT 1, ''; SELECT count(*) FROM shops"
        )
        self.assertTrue(done.stdout.endswith("\n110\n"))

    def test_illustrate_shows_a_few_real_rows_that_survive(self):
        pig, hive = self.both("ILLUSTRATE", "ILLUSTRATE")
        self.assertEqual(re.findall(r"(?m)^\w+$", pig), ["sales", "shops", "late", "joined", "groups", "totals"])
        for text in (pig, hive):
            sales = next(step for step in text.split("\n\n") if "sales" in step.splitlines()[0])
            rows = [[int(cell) for cell in row] for row in re.findall(r"(\d+) │ +(\d+) │ +(\d+)", sales)]
            self.assertEqual(len(rows), 4, "three groups, one of which has two rows")
            for number, shop, units in rows:
                self.assertEqual((shop, units), (number % 1000, number % 7))
                self.assertTrue(number >= 98000 and shop >= 990)
            for shop in {row[1] for row in rows}:
                total = sum(row[2] for row in rows if row[1] == shop)
                self.assertRegex(text.split("\n\n")[-1], rf"shop{shop} +│ +{total} ")

    def test_illustrate_says_when_nothing_survives(self):
        done = self.pig(self.script + "none = FILTER sales BY id < 0; ILLUSTRATE none;")
        self.says(done.stderr, "no rows were found")
        self.assertRegex(done.stdout, r"2 │ +2 │ +2")

    def test_illustrate_follows_rows_through_a_sample(self):
        done = self.pig(self.script + "few = SAMPLE sales 0.001; ILLUSTRATE few;")
        self.assertRegex(done.stdout.split("\n\n")[-1], r"2 │ +2 │ +2")
        done = self.hive(self.tables + "ILLUSTRATE SELECT * FROM sales WHERE rand() < 0.001")
        self.assertRegex(done.stdout.split("\n\n")[-1], r"2 │ +2 │ +2")

    def test_illustrate_looks_past_the_first_rows_for_a_group(self):
        done = self.pig(self.script + "n = FOREACH (GROUP sales BY shop) GENERATE COUNT(sales); ILLUSTRATE n;")
        self.assertRegex(done.stdout.split("\n\n")[-1], r"│ +2 │")


class WithLua(Workplace):
    def setUp(self):
        super().setUp()
        self.write("in", "".join(f"{n},{'x' if n % 10 == 7 else n}\n" for n in range(30)))
        self.write(
            "f.lua",
            """local trotter = require "trotter"
            return {
              pairs = trotter.loader("n:int, v:double", function(line) return line:match "(.*),(.*)" end),
              noted = trotter.scalar("int", function(n)
                trotter.count "calls"
                trotter.warn("saw " .. math.min(n, 25))
                return n
              end),
            }""",
        )
        self.script = (
            "REGISTER 'f.lua' USING lua AS f; a = LOAD 'in' USING f.pairs(); b = FOREACH a GENERATE f.noted(n);"
        )

    def test_only_the_commonest_warnings_are_shown(self):
        errors = self.pig(self.script + "DUMP b;").stderr
        self.says(errors, "warning: saw 25 (5 times)\nwarning: saw 0 (1 time)\n", "gave 16 other warnings\n")
        self.assertEqual(errors.count("warning:"), 11)

    def test_illustrates_trials_are_not_counted_for_the_next_job(self):
        self.says(self.pig(self.script + "ILLUSTRATE b; DUMP b;").stderr, "counter calls: 30\n")

    def test_a_plan_names_functions_and_loaders(self):
        self.says(self.pig(self.script + "EXPLAIN b;").stdout, "noted(n)", "using pairs()")

    def test_a_loaders_unreadable_values_count(self):
        errors = self.pig(self.script + "DUMP a;").stderr
        self.says(errors, "in:8: 'x' cannot be read as double. In the column 'v' of in, 3 values became null")
        self.says(self.pig(self.script + "DUMP a;", STRICT, fails=True).stderr, "in:8: 'x'")
        self.pig(self.script + "DUMP b;", STRICT)


class Progress(Workplace):
    def test_a_terminal_gets_a_bar_that_is_erased(self):
        self.write("in", "1\n" * 1000)
        command = f"cat; timeout 30 sh -c 'until test -e {self.folder}/go; do sleep 0.05; done'"
        script = f"a = LOAD 'in'; b = STREAM a THROUGH `{command}`; STORE b INTO 'out';"
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        variables = {**self.variables, "TERM": "xterm"}

        def read_until(ending):
            text = b""
            while ending not in text and select.select([screen], [], [], 30)[0]:
                text += os.read(screen, 4096)
            return text.decode(errors="replace")

        with subprocess.Popen([ENGINE, "-e", script], cwd=self.folder, env=variables, stderr=terminal):
            try:
                self.assertRegex(read_until(b"left"), r"█+░+ +\d+% +\d+ rows/s +0:\d\d left")
            finally:
                self.write("go", "")
            self.says(read_until(b"took"), "\r\x1b[Kread 1,000 rows")


unittest.main()

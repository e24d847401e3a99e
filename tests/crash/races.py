"""A job is held at a known point while another acts."""

from __future__ import annotations

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from writes import PLAIN, Machine, hive, store

ENGINE = sys.argv.pop(1)


class Races(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="races-")), "root")
        self.machine = Machine(ENGINE, str(self.root))

    def load_across(self, folder: str, change: Callable[[], object]) -> str:
        """Runs `change` once a job has listed the folder, and before it reads it. Gives the job's errors."""
        os.mkfifo(gate := self.root / "work/gate")
        job = self.machine.start(["-Dtrotter.threads=1", "-e", f"a = LOAD 'gate,{folder}'; STORE a INTO 'copy';"])
        with gate.open("w"):
            change()
        errors = job.communicate(timeout=60)[1]
        self.assertEqual(job.returncode == 0, (self.root / "work/copy").exists())
        return errors if job.returncode else ""

    def test_load_of_an_output_that_is_overwritten(self) -> None:
        self.machine.run(store("made"))
        (self.root / "work/in").write_text("1\n2\n")
        errors = self.load_across("made", lambda: self.machine.run(store("made", "-overwrite true")))
        self.assertIn("was replaced or removed while this job read it", errors)

    def test_load_of_a_table_that_is_overwritten(self) -> None:
        self.machine.run(hive("CREATE TABLE t AS SELECT 1 AS n"))
        overwrite = hive("INSERT OVERWRITE TABLE t VALUES (7), (8)")
        errors = self.load_across("../home/warehouse/t", lambda: self.machine.run(overwrite))
        self.assertIn("was replaced or removed while this job read it", errors)

    def test_load_of_a_folder_that_only_grows(self) -> None:
        def grow() -> None:
            (self.root / "work/out/part-2").write_text("new\n")
            with (self.root / "work/out/part-0").open("a") as log:
                log.write("more\n")

        self.assertEqual(self.load_across("out", grow), "")

    def test_signal_ends_a_wait_for_the_lock(self) -> None:
        self.machine.run(hive(PLAIN))
        with (self.root / "home/catalog.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            job = self.machine.start(hive("INSERT INTO t VALUES (7)"))
            while job.poll() is None and not list(self.root.rglob(".trotter-staging-*/*")):
                time.sleep(0.01)
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.wait(timeout=0.3)
            job.send_signal(signal.SIGINT)
            job.communicate(timeout=60)
        self.assertEqual(job.returncode, -signal.SIGINT)
        self.assertEqual([*self.root.rglob(".trotter-*"), *self.root.glob("home/running/*")], [])
        self.assertEqual(self.machine.run(hive("SELECT n FROM t ORDER BY n")), "1\n2\n")


if __name__ == "__main__":
    unittest.main()

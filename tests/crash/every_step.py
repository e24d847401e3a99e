"""Makes each kind of write fail, die and lose power at its I/O steps, and checks what the next job finds."""

from __future__ import annotations

import argparse
import fcntl
import os
import random
import re
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

from power import CHANGES, Disk, Step, Tree
from writes import WRITES, Trial, Write, flatten, read_tree

FAULTS = ["error", "full", "dead", "kill", "kill twice", "pause"]
VARYING = re.compile(rb"\d+-[0-9a-f]{16}|\d{8}-\d{6}-[\w.-]+|\d{9,}")


class Injector(Trial):
    def __init__(self, engine: str, library: str, folder: str, write: Write) -> None:
        super().__init__(engine, f"{folder}/root", write)
        self.log = Path(folder, "log")
        self.preload = {
            "LD_PRELOAD": os.path.abspath(library),
            "FAULT_ROOT": self.root,
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }
        self.chance = random.Random(1)
        self.verdicts: dict[object, str] = {}
        self.steps = self.trace(write.command)
        self.end_state = read_tree(self.root)

    def trace(self, command: list[str]) -> list[Step]:
        self.log.write_text("")
        self.start(command, FAULT_LOG=str(self.log), **self.preload).communicate()
        lines = (line.split("\t") for line in self.log.read_text().splitlines())
        return [Step(call, worked == "1", path, arguments) for call, worked, path, *arguments in lines]

    def settle_once(self) -> str:
        """Most faults leave what an earlier one left, but for random names and times."""
        paths = flatten(read_tree(self.root)).items()
        key = frozenset(
            (VARYING.sub(b"", path.encode()), data and (len(data) if "-journal" in path else VARYING.sub(b"", data)))
            for path, data in paths
        )
        if key not in self.verdicts:
            self.verdicts[key] = self.settle()
        return self.verdicts[key]

    def inject(self, fault: str, number: int) -> None:
        self.reset(self.start_state)
        job = self.start(self.write.command, FAULT=fault.split()[0], FAULT_STEP=str(number), **self.preload)
        if fault == "pause":
            try:
                assert os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                self.look_in_passing(self.steps[number])
            finally:
                job.send_signal(signal.SIGCONT)
        errors = job.communicate(timeout=60)[1]
        assert (job.returncode == -signal.SIGKILL) if fault.startswith("kill") else job.returncode >= 0, errors
        if fault == "kill twice":
            self.kill_recovery()
        verdict = self.settle_once()
        assert verdict == "new" or job.returncode != 0, "it reported success"
        if fault == "pause":
            assert job.returncode == 0 and "warning" not in errors, errors
        elif job.returncode > 0:
            assert re.search("Input/output error|No space left|cannot use the catalog", errors), errors
            assert verdict == "old" or "may still take effect" in errors, f"it reported failure: {errors}"

    def kill_recovery(self) -> None:
        state = read_tree(self.root)
        if changes := [n for n, step in enumerate(self.trace(self.look_command())) if step.call in CHANGES]:
            self.reset(state)
            number = str(self.chance.choice(changes))
            self.start(self.look_command(), FAULT="kill", FAULT_STEP=number, **self.preload).communicate()

    def look_in_passing(self, step: Step) -> None:
        """Another job runs, and sweeps, while this one is stopped, unless that is in the midst of its commit."""
        if (lock := Path(self.root, "home/catalog.lock")).exists():
            with lock.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    is_bulk = step.call in ("write", "remove") and re.search(r"/warehouse/.*\.trotter-", step.path)
                    assert not is_bulk, "it holds the lock while it writes or deletes rows"
                    return
        assert self.look()[0] in (self.old[0], self.new[0]), "a reader sees half of it"

    def cut_power(self, share: float) -> int:
        disk = Disk(self.root, self.start_state)
        verdicts: dict[object, str] = {}

        def verdict(tree: Tree) -> str:
            if (key := frozenset(flatten(tree).items())) not in verdicts:
                self.reset(tree)
                verdicts[key] = self.settle(tidy=False)
            return verdicts[key]

        for step in (step for step in self.steps if step.worked and step.call in CHANGES):
            disk.apply(step)
            try:
                for tree in disk.after_power_cut(self.chance):
                    if self.chance.random() < share:
                        verdict(tree)
            except AssertionError as failure:
                raise AssertionError(f"power cut after {step.call} {step.path}: {failure}") from failure
        assert disk.tree(set(disk.changes)) == self.end_state, "the log misses a change"
        assert all(verdict(tree) == "new" for tree in disk.after_power_cut(self.chance)), "a finished write is lost"
        return len(verdicts)


def try_write(injector: Injector, share: float) -> Counter[str]:
    counts = Counter({"steps": len(injector.steps), "power cuts": injector.cut_power(share)})
    for number, step in enumerate(injector.steps):
        # At a step that only reads, the other faults would do just what they do at the next one that writes.
        for fault in FAULTS if step.call in CHANGES else ["error"]:
            if injector.chance.random() < share:
                counts[fault] += 1
                try:
                    injector.inject(fault, number)
                except AssertionError as failure:
                    raise AssertionError(f"{fault} at step {number}, {step.call} {step.path}: {failure}") from failure
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("library", help="trotter-faults.so")
    parser.add_argument("writes", nargs="*", default=list(WRITES))
    parser.add_argument("--share", type=float, default=1, help="try only a seeded sample of the faults")
    options = parser.parse_intermixed_args()
    total: Counter[str] = Counter()
    failed = False
    for name in options.writes:
        # In memory, as a disk would spend most of the time on syncs.
        with tempfile.TemporaryDirectory(prefix="crash-", dir="/dev/shm") as folder:
            try:
                counts = try_write(Injector(options.engine, options.library, folder, WRITES[name]), options.share)
                print(name, dict(counts), flush=True)
                total += counts
            except AssertionError as failure:
                print(f"FAIL {name}: {failure}", flush=True)
                failed = True
    print("in all", dict(total))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

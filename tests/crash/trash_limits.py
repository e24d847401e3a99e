"""The trash's age and size limits, and the deletes that are refused for the catalog's sake."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import time
from pathlib import Path

from writes import PARTS, SHOP, Machine, hive, store


def entries(machine: Machine) -> list[str]:
    """Each one's cause and last name, oldest first."""
    lines = (line.split() for line in machine.run(["trash", "list"]).splitlines())
    return [f"{words[3]} {Path(words[-1]).name}" for words in lines]


def age(machine: Machine, days: float) -> None:
    then = int(time.time() - days * 86400)
    for record in sorted(Path(machine.root, "home/trash/records").iterdir()):
        record.write_text(re.sub(r"\ntime \d+", f"\ntime {then}", record.read_text()))
    os.utime(f"{machine.root}/home/trash/expired", (then, then))


def any_job_expires_entries_after_seven_days(machine: Machine) -> None:
    machine.run(["-e", "rmf out"])
    age(machine, 6.9)
    machine.run(["fs", "-ls"])
    age(machine, 7.1)
    assert entries(machine) == entries(machine) == ["deleted out"]
    machine.run(["-Dtrotter.trash.days=8", "trash", "expire"])
    assert entries(machine) == ["deleted out"]
    age(machine, 7.1)
    machine.run(["fs", "-ls"])
    assert not os.listdir(f"{machine.root}/home/trash/data") and not os.listdir(f"{machine.root}/home/trash/records")


def past_the_cap_the_oldest_overwritten_go_first(machine: Machine) -> None:
    machine.run(["-e", "rmf new"])
    for _ in range(3):
        machine.run(store("out", "-overwrite true"))
    age(machine, 2)
    # They hold 4, 10, 4 and 4 bytes.
    machine.run(["-Dtrotter.trash.size=12", "fs", "-ls"])
    assert entries(machine) == ["deleted new", "overwritten out", "overwritten out"]
    machine.run(["-Dtrotter.trash.size=4", "trash", "expire"])
    assert entries(machine) == ["deleted new"]


def the_latest_entry_of_a_path_outlasts_the_cap_for_a_day(machine: Machine) -> None:
    for _ in range(3):
        machine.run(["-Dtrotter.trash.size=1", *store("out", "-overwrite true")])
    assert entries(machine) == ["overwritten out"]


def a_definition_goes_with_its_files(machine: Machine) -> None:
    machine.run(hive(PARTS + "DROP TABLE t"))
    assert len(entries(machine)) == 2
    age(machine, 8)
    machine.run(["trash", "expire"])
    assert entries(machine) == []


def a_folder_that_holds_tables_stays(machine: Machine) -> None:
    machine.run(hive(SHOP))
    Path(machine.root, "work/link").symlink_to("../home")
    for folder in ("../home/warehouse", "link/warehouse/d.db"):
        for command in (
            ["-e", f"rmf {folder}"],
            ["fs", "-rm", "-r", "-skipTrash", f"{folder}*"],
            ["fs", "-mv", folder, "moved"],
            store(folder, "-overwrite true"),
        ):
            job = machine.start(command)
            assert "it holds the table" in job.communicate()[1] and job.returncode != 0, command
    machine.run(["-e", "rmf link/warehouse/d.db/u; rmf link"])
    assert machine.run(hive("SELECT * FROM d.t; SELECT * FROM d.u")) == "1\n"


def the_catalog_stays(machine: Machine) -> None:
    machine.run(hive(SHOP))
    Path(machine.root, "work/link").symlink_to("../home")
    for path in ("../home/catalog.db", "link/catalog.l*", "link/commits", "link/running"):
        job = machine.start(["fs", "-rm", "-r", "-skipTrash", path])
        assert "trotter's own records" in job.communicate()[1] and job.returncode != 0, path
    assert machine.run(hive("SELECT * FROM d.t")) == "1\n"


def main() -> int:
    for check in (
        any_job_expires_entries_after_seven_days,
        past_the_cap_the_oldest_overwritten_go_first,
        the_latest_entry_of_a_path_outlasts_the_cap_for_a_day,
        a_definition_goes_with_its_files,
        a_folder_that_holds_tables_stays,
        the_catalog_stays,
    ):
        with tempfile.TemporaryDirectory(prefix="trash-") as folder:
            check(Machine(sys.argv[1], f"{folder}/root"))
    return 0


if __name__ == "__main__":
    sys.exit(main())

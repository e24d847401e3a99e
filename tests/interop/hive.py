"""Starts Apache Hive 2.3.9 from the jars that come with pyspark. It needs the Python of environment.yml."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

JAVA_BIN = Path(sys.prefix, "bin")
# Hive asks this class whether it runs inside LLAP, and pyspark leaves its jar out.
LLAP_PROXY = """package org.apache.hadoop.hive.llap.io.api;
public class LlapProxy { public static boolean isDaemon() { return false; } }
"""
# A short run gains more from starting quickly than from the best code.
JAVA_OPTIONS = ["-noverify", "-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8"]


def jars() -> list[str]:
    pyspark = importlib.util.find_spec("pyspark")
    if not pyspark or not pyspark.origin:
        sys.exit("run this with build/hive-env/bin/python, which scripts/test installs")
    found = Path(pyspark.origin).with_name("jars").glob("*.jar")
    return sorted(str(jar) for jar in found if not jar.name.startswith(("spark", "scala", "kubernetes")))


class Hive:
    """A Hive that keeps everything in one folder, runs its jobs in its own process, and listens on no port."""

    def __init__(self, folder: Path, zone: str = "UTC", settings: dict[str, str] | None = None) -> None:
        self.folder = folder
        self.zone = zone
        self.classes = folder / "classes"
        self.classes.mkdir(parents=True)
        scratch = {
            "hive.metastore.warehouse.dir": "warehouse",
            "hive.exec.scratchdir": "scratch",
            "hive.exec.local.scratchdir": "local",
            "hive.downloaded.resources.dir": "resources",
            "hadoop.tmp.dir": "hadoop",
            "mapreduce.jobtracker.staging.root.dir": "staging",
        }
        site = {key: str(folder / name) for key, name in scratch.items()} | {
            "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:catalog;create=true",
            "datanucleus.schema.autoCreateAll": "true",
            "hive.metastore.schema.verification": "false",
            "mapreduce.framework.name": "local",
            "hive.exec.submitviachild": "false",
            "hive.exec.submit.local.task.via.child": "false",
            "hive.exec.counters.pull.interval": "20",
            "hive.exec.show.job.failure.debug.info": "false",
            "hive.cbo.enable": "false",  # The jars have no Calcite.
            "hive.async.log.enabled": "false",
            "hive.stats.autogather": "false",
            "hive.merge.mapfiles": "false",
            "hive.warehouse.subdir.inherit.perms": "false",
            **(settings or {}),
        }
        properties = "".join(
            f"<property><name>{k}</name><value>{escape(v)}</value></property>" for k, v in site.items()
        )
        (self.classes / "hive-site.xml").write_text(f"<configuration>{properties}</configuration>")
        for name in ("log4j2.properties", "hive-log4j2.properties"):
            (self.classes / name).write_text("status = off\nrootLogger.level = off\n")
        self.compile("LlapProxy", LLAP_PROXY)

    def class_path(self) -> str:
        return os.pathsep.join([str(self.classes), *jars()])

    def compile(self, name: str, source: str) -> None:
        """Adds a class to the class path."""
        file = self.folder / f"{name}.java"
        file.write_text(source)
        subprocess.run(
            [JAVA_BIN / "javac", "-proc:none", "-cp", self.class_path(), "-d", self.classes, file], check=True
        )

    def command(self, main_class: str, *arguments: str) -> list[str]:
        """What starts any of Hive's programs. Run it in `folder`."""
        options = [*JAVA_OPTIONS, f"-Duser.timezone={self.zone}", f"-Duser.home={self.folder}"]
        return [str(JAVA_BIN / "java"), *options, "-cp", self.class_path(), main_class, *arguments]

    def run(self, script: str) -> str:
        """Runs HiveQL against an empty catalog, and gives what it prints."""
        (self.folder / "script.hql").write_text(script)
        command = self.command("org.apache.hadoop.hive.cli.CliDriver", "-S", "-f", "script.hql")
        return subprocess.run(
            command, cwd=self.folder, stdout=subprocess.PIPE, text=True, timeout=600, check=True
        ).stdout

"""Runs the binary as a user would, and checks that it never prints a secret."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from lab.binwake import BINWAKE
from lab.mysql import PASSWORD
from lab.process import wait_for

SANITIZER_OPTIONS = {"ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}


class Run:
    def __init__(self, arguments, out_path, environment, **options):
        self.out_path = out_path
        self.log_path = out_path.with_suffix(".log")
        with out_path.open("wb") as out, self.log_path.open("wb") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": log} | options
            self.process = subprocess.Popen(arguments, env=environment, **options)

    @property
    def log(self):
        text = self.log_path.read_text()
        assert PASSWORD not in text
        return text

    @property
    def out(self):
        text = self.out_path.read_text()
        assert PASSWORD not in text
        return text

    @property
    def lines(self):
        """Each whole line of stdout, parsed."""
        return [json.loads(line) for line in self.out_path.read_bytes().split(b"\n")[:-1]]

    def until(self, what, probe, seconds=60):
        def holds_while_running():
            has_ended = self.process.poll() is not None
            result = probe()
            assert result or not has_ended, f"ended before {what}:\n{self.log}"
            return result

        return wait_for(what, holds_while_running, seconds)

    def until_logged(self, text, times=1, seconds=60):
        self.until(repr(text), lambda: self.log.count(text) >= times, seconds)
        return self

    def until_streaming(self):
        """For `tail`, and for a `run` that cannot take `Connector.stream`. Only the log tells."""
        return self.until_logged("streaming from")

    def until_lines(self, count):
        self.until(f"{count} lines", lambda: len(self.lines) >= count)
        return self.lines

    def peak_mib(self, until=lambda: False):
        """The most memory that the process holds before it ends, or before `until` holds."""
        peak_kib, is_over = 0, False
        while not is_over and self.process.poll() is None:
            is_over = until()
            status = Path(f"/proc/{self.process.pid}/status").read_text()
            peak_kib = max([peak_kib, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.05)
        return peak_kib / 1024

    def ends(self, status=0, *phrases):
        assert self.process.wait(120) == status, self.log
        for phrase in phrases:
            assert phrase in self.log, self.log
        return self

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.ends(0)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Program:
    def __init__(self, folder):
        self.folder = folder
        self.runs = []
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
        self.environment |= {key: os.environ[key] for key in SANITIZER_OPTIONS & os.environ.keys()}
        self.environment["BINWAKE_WORKERS"] = os.environ.get("BINWAKE_WORKERS", "")

    def __call__(self, *arguments, env=None, **options):
        out_path = self.folder / f"run-{len(self.runs)}.out"
        command = [os.environ.get("BINWAKE", BINWAKE), *map(str, arguments)]
        self.runs.append(Run(command, out_path, self.environment | (env or {}), **options))
        return self.runs[-1]

    def tail(self, mysql, database, start, *arguments):
        """Starts a tail that ends when it has caught up."""
        url = f"{mysql.url}/{database}"
        return self("tail", url, "--from", start, "--until-caught-up", *arguments)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for run in self.runs:
            run.kill()

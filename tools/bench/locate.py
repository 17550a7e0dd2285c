"""How much of a log of 200 files locate reads. Usage: make bench-locate"""

import random
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from bench.datasets import write_orders
from lab.binwake import BINWAKE
from lab.mysql import MySql

FILES = 200
FILE_BYTES = 2 << 20
POINTS = 30


class Meter:
    """A relay that counts the bytes which it could hand to its clients."""

    def __init__(self, target_port: int) -> None:
        self.target_port = target_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 8192)
        self.port = self.listener.getsockname()[1]
        self.bytes = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            client, _ = self.listener.accept()
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server = socket.create_connection(("127.0.0.1", self.target_port))
            for ends in ((client, server, False), (server, client, True)):
                threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source: socket.socket, target: socket.socket, counts: bool) -> None:
        with suppress(OSError):
            while data := source.recv(8192):
                target.sendall(data)
                self.bytes += len(data) if counts else 0
        source.close()


def main() -> None:
    with (
        tempfile.TemporaryDirectory(prefix="binwake-bench-") as folder,
        MySql(Path(folder), [f"--max-binlog-size={FILE_BYTES}"]) as mysql,
    ):
        started = time.time()
        write_orders(mysql, 2_020_000)
        ended = time.time()
        sizes = [row[1] for row in mysql.query("SHOW BINARY LOGS")]
        assert len(sizes) >= FILES
        meter = Meter(mysql.port)
        url = mysql.url.replace(f":{mysql.port}", f":{meter.port}")
        chance = random.Random(1)
        read = []
        for _ in range(POINTS):
            meter.bytes = 0
            at = f"{chance.uniform(started, ended):.6f}"
            subprocess.run([BINWAKE, "locate", url, "--at", at], check=True, capture_output=True)
            read.append(meter.bytes / median(sizes))
    print(
        f"{len(sizes)} files of {median(sizes) / 2**20:.1f} MiB, {POINTS} random times:"
        f" locate read {median(read):.2f} files' worth (median), {max(read):.2f} at most"
    )


main()

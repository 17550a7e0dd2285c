"""Starts the servers of docs/quickstart.md, and keeps them while a MySQL prompt is open."""

import argparse
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from lab.binwake import ROOT
from lab.kafka import Kafka
from lab.mysql import PASSWORD, MySql
from lab.process import is_listening

PORTS = {"source": 3307, "replica": 3308, "kafka": 9192}


def start_servers(stack: ExitStack, ports: dict[str, int]) -> MySql:
    """Returns the source."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="binwake-playground-")))
    source, replica = MySql(folder / "source"), MySql(folder / "replica", ["--server-id=2"])
    source.port, replica.port = ports["source"], ports["replica"]
    for server in (source, replica, Kafka(folder / "kafka", port=ports["kafka"])):
        stack.enter_context(server)
    source.script((ROOT / "examples" / "shop.sql").read_text())
    replica.add_user("writer", "ALL")
    return source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, port in PORTS.items():
        parser.add_argument(f"--{name}", type=int, default=port, metavar="PORT")
    ports: dict[str, int] = vars(parser.parse_args())
    for name, port in ports.items():
        if is_listening(port):
            sys.exit(f'Port {port} is in use. Give another: PLAYGROUND_FLAGS="--{name} PORT"')

    # So that the servers are stopped and their folder removed then too.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    print("Starting two private MySQL servers and a Kafka broker", flush=True)
    with ExitStack() as stack:
        source = start_servers(stack, ports)
        print(
            f"The source is mysql://cdc@127.0.0.1:{ports['source']}/shop\n"
            f"The replica is mysql://writer@127.0.0.1:{ports['replica']}\n"
            f"Kafka is kafka://127.0.0.1:{ports['kafka']}\n"
            f"Both passwords are {PASSWORD}. Type exit to remove the servers.\n",
            flush=True,
        )
        client = [source.tool("mysql"), "--no-defaults", "-h127.0.0.1", f"-P{source.port}"]
        # Without --force, an error in piped SQL ends the client, and with it the servers.
        subprocess.run([*client, "-uroot", "--unbuffered", "--force", "shop"], check=False)


if __name__ == "__main__":
    main()

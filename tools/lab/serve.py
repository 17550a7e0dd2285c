"""A `binwake serve` worker, and calls to its API or to Kafka Connect's."""

import http.client
import json
import os
import ssl
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from lab.binwake import BINWAKE
from lab.process import Server, free_port, wait_for, write_properties


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text) if self.text else None


def call(
    url: str,
    method: str,
    path: str,
    body: object = None,
    headers: Mapping[str, str] | None = None,
    tls: ssl.SSLContext | None = None,
) -> Reply:
    """Bytes are sent as they are, and any other body as JSON."""
    address = urlsplit(url).netloc
    connection = (
        http.client.HTTPSConnection(address, timeout=120, context=tls)
        if tls
        else http.client.HTTPConnection(address, timeout=120)
    )
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    with closing(connection):
        connection.request(
            method, path, data, {"Content-Type": "application/json", **(headers or {})}
        )
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read().decode())


def request(
    url: str, method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None
) -> Any:
    """The JSON of a call that has to succeed."""
    reply = call(url, method, path, body, headers)
    if reply.status >= 300:
        raise RuntimeError(f"{method} {path}: {reply.text}")
    return reply.json


def path_of(connector: str, rest: str = "") -> str:
    return f"/connectors/{quote(connector, safe='')}{rest}"


class Worker(Server):
    """Its records, if it prints them, go to `out`."""

    def __init__(
        self, folder: Path, config: Mapping[str, str], arguments: Sequence[str] = ()
    ) -> None:
        super().__init__(folder)
        self.id = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.id}"
        self.config = {"listeners": self.url, **config}
        self.arguments = arguments
        self.out = folder / "records.jsonl"
        self.headers: dict[str, str] = {}

    def command(self) -> Sequence[str]:
        file = write_properties(self.folder / "worker.properties", self.config)
        state = ["--state-dir", str(self.folder / "state")]
        return [os.environ.get("BINWAKE", BINWAKE), "serve", str(file), *state, *self.arguments]

    def is_ready(self) -> bool:
        try:
            return self.call("GET", "/health").status == 200
        except OSError:
            return False

    def call(self, method: str, path: str, body: object = None) -> Reply:
        return call(self.url, method, path, body, self.headers)

    def request(self, method: str, path: str, body: object = None) -> Any:
        return request(self.url, method, path, body, self.headers)

    def add(self, config: Mapping[str, str]) -> None:
        self.request("PUT", path_of(config["name"], "/config"), config)

    def vitals(self, connector: str) -> Any:
        return self.request("GET", path_of(connector, "/vitals"))

    def await_health(self, connector: str, health: str = "streaming", seconds: float = 60) -> None:
        try:
            wait_for(
                f"{connector} {health}", lambda: self.vitals(connector)["health"] == health, seconds
            )
        except TimeoutError as error:
            raise TimeoutError(f"{error}:\n{self.log.read_text()[-3000:]}") from None

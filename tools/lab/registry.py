"""Apicurio's schema registry, in memory, and each converter's settings for it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lab.cache import registry_jar
from lab.kafka import LIGHT_JVM
from lab.process import Server, free_port
from lab.serve import request

API = "/apis/ccompat/v7"
CORE_API = "/apis/registry/v2"
CONFLUENT_AVRO = "io.confluent.connect.avro.AvroConverter"
APICURIO_AVRO = "io.apicurio.registry.utils.converter.AvroConverter"
APICURIO_JSON = "io.apicurio.registry.utils.converter.ExtJsonConverter"


class Registry(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + API

    def command(self) -> Sequence[str]:
        address = ["-Dquarkus.http.host=127.0.0.1", f"-Dquarkus.http.port={self.port}"]
        return ["java", *LIGHT_JVM, *address, "-jar", str(registry_jar())]

    def is_ready(self) -> bool:
        try:
            self.request("GET", "/subjects")
        except (OSError, RuntimeError):
            return False
        return True

    def request(self, method: str, path: str, body: object = None) -> Any:
        return request(self.origin, method, API + path, body)

    def confluent(self, **settings: str) -> dict[str, str]:
        return _for_both(CONFLUENT_AVRO, {"schema_registry_url": self.url} | settings)

    def core_request(self, method: str, path: str, body: object = None) -> Any:
        return request(self.origin, method, CORE_API + path, body)

    def apicurio(self, converter: str = APICURIO_AVRO, *settings: str) -> dict[str, str]:
        """As in Debezium's examples, and then each NAME=VALUE after `apicurio.registry.`."""
        usual = [f"url={self.origin}{CORE_API}", "auto-register=true", "find-latest=true"]
        pairs = (each.split("=", 1) for each in [*usual, *settings])
        return _for_both(converter, {f"apicurio.registry.{key}": value for key, value in pairs})

    def apicurio_as_confluent(self) -> dict[str, str]:
        framing = ["headers.enabled=false", "as-confluent=true", "use-id=contentId"]
        return self.apicurio(APICURIO_AVRO, *framing)


def _for_both(converter: str, settings: dict[str, str]) -> dict[str, str]:
    config = {}
    for part in ("key.converter", "value.converter"):
        config[part] = converter
        config |= {f"{part}.{key.replace('_', '.')}": value for key, value in settings.items()}
    return config

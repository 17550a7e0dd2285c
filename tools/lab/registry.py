"""Apicurio's schema registry, in memory, and each converter's settings for it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lab.cache import registry_jar
from lab.kafka import LIGHT_JVM
from lab.process import Server, free_port
from lab.serve import request

API = "/apis/ccompat/v7"
CONFLUENT_AVRO = "io.confluent.connect.avro.AvroConverter"
APICURIO_AVRO = "io.apicurio.registry.utils.converter.AvroConverter"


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

    def apicurio(self, **settings: str) -> dict[str, str]:
        own = {
            "url": f"{self.origin}/apis/registry/v2",
            "auto-register": "true",
            "find-latest": "true",
            "headers.enabled": "false",
            "as-confluent": "true",
            "use-id": "contentId",
        }
        prefixed = {f"apicurio.registry.{key}": value for key, value in own.items()}
        return _for_both(APICURIO_AVRO, prefixed | settings)


def _for_both(converter: str, settings: dict[str, str]) -> dict[str, str]:
    config = {}
    for part in ("key.converter", "value.converter"):
        config[part] = converter
        config |= {f"{part}.{key.replace('_', '.')}": value for key, value in settings.items()}
    return config

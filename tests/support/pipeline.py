"""A pipeline that flags or a pipeline file describe, with the methods of a Connector."""

import json

from support.connector import Connector


def flags_of(options):
    flags = []
    for key, value in options.items():
        for each in value if isinstance(value, list) else [value]:
            flags += [f"--{key}"] if each is True else [f"--{key}", each]
    return flags


class Pipeline(Connector):
    """`options` has the flags without their dashes. With `in_file`, they go into a file."""

    def __init__(self, binwake, mysql, kafka, name, options, in_file=False):
        self.binwake = binwake
        self.mysql = mysql
        self.kafka = kafka
        self.name = name
        self.in_file = in_file
        self.source = f"{mysql.url}/{name}"
        self.options = {"to": f"kafka://{kafka.address}"} if kafka else {}
        self.options |= {key.replace("_", "-"): value for key, value in options.items()}

    def write_file(self):
        path = self.binwake.folder / f"{self.name}.yaml"
        keys = {"source": self.source} | self.options
        path.write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items()))
        return path

    def command(self, *arguments, **options):
        if self.in_file:
            return self.binwake(*arguments, self.write_file(), **options)
        # The destination is an operand, since rewind has a --to of its own.
        flags = dict(self.options)
        urls = [self.source, *([flags.pop("to")] if "to" in flags else [])]
        return self.binwake(*arguments, *urls, *flags_of(flags), **options)

    @property
    def history_topic(self):
        return f"binwake-{self.name}-history"

    @property
    def offset_topic(self):
        return f"binwake-{self.name}-offsets"

    def use_exactly_once(self):
        self.options["exactly-once"] = True

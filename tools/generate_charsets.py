"""Writes src/model/charset_maps.zst from what a real MySQL server answers.

The file is one zstd frame. It holds, for each character set, with numbers in little-endian order:

    u8 name length, name, u8 most bytes in a character,
    u32 count, then each collation id as u32,
    u32 count, then each run as three u32: first code, first character, length.

A code is a character's bytes read as one big-endian number. A run's first code and first character
are stored as differences from the run before, modulo 2^32. In a run of several bytes that starts
at `?`, every code is `?`: the server stores these codes and has no Unicode for them.
"""

import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from lab.charsets import UNICODE_CHARSETS, server_mapping
from lab.mysql import MySql

OUTPUT = Path(__file__).parent.parent / "src" / "model" / "charset_maps.zst"
UNMAPPED = ord("?")


@dataclass
class Run:
    code: int
    character: int
    length: int = 1

    def goes_on_with(self, code: int, character: int) -> bool:
        if code != self.code + self.length:
            return False
        if self.character == UNMAPPED and code > 0xFF:
            return character == UNMAPPED
        return character == self.character + self.length


def to_runs(mapping: dict[bytes, str]) -> list[Run]:
    runs: list[Run] = []
    for code, character in sorted((int.from_bytes(k, "big"), ord(v)) for k, v in mapping.items()):
        if runs and runs[-1].goes_on_with(code, character):
            runs[-1].length += 1
        else:
            runs.append(Run(code, character))
    return runs


def pack(numbers: list[int]) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *(number % 2**32 for number in numbers))


def describe(mysql: MySql, name: str, bytes_max: int) -> bytes:
    collations = mysql.query(
        f"SELECT id FROM information_schema.collations WHERE character_set_name = '{name}'"
        " ORDER BY id"
    )
    runs = [] if name in UNICODE_CHARSETS else to_runs(server_mapping(mysql, name, bytes_max))
    numbers = [len(collations), *(row[0] for row in collations), len(runs)]
    for before, run in zip([Run(0, 0), *runs], runs, strict=False):
        numbers += [run.code - before.code, run.character - before.character, run.length]
    return bytes([len(name)]) + name.encode() + bytes([bytes_max]) + pack(numbers)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, MySql(Path(folder)) as mysql:
        charsets = mysql.query(
            "SELECT character_set_name, maxlen FROM information_schema.character_sets ORDER BY 1"
        )
        plain = Path(folder) / "maps"
        plain.write_bytes(b"".join(describe(mysql, *charset) for charset in charsets))
        subprocess.run([mysql.tool("zstd"), "-19", "-f", plain, "-o", OUTPUT], check=True)


if __name__ == "__main__":
    main()

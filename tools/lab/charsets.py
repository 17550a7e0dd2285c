"""Asks a real server how it maps each of its character sets to Unicode."""

import itertools
from collections.abc import Iterable, Iterator

from lab.mysql import MySql

UNICODE_CHARSETS = {"utf8", "utf8mb3", "utf8mb4", "ucs2", "utf16", "utf16le", "utf32", "binary"}


def candidate_codes(charset: str, bytes_max: int) -> Iterator[bytes]:
    """Every byte sequence that could be one character."""
    high = range(0x80, 0x100)
    shapes: list[list[Iterable[int]]] = [[range(0x100)]]
    if bytes_max >= 2:
        shapes.append([high, range(0x30, 0x100)])
    if bytes_max == 3:
        shapes.append([[0x8F], high, high])
    if charset == "gb18030":
        digits, letters = range(0x30, 0x3A), range(0x81, 0xFF)
        shapes.append([letters, digits, letters, digits])
    for shape in shapes:
        yield from (bytes(code) for code in itertools.product(*shape))


def server_mapping(mysql: MySql, charset: str, bytes_max: int) -> dict[bytes, str]:
    """The character that SELECT shows for each code that a column can hold."""
    mapping: dict[bytes, str] = {}
    codes = candidate_codes(charset, bytes_max)
    with mysql.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SET sql_mode = ''")
        while batch := [code.hex() for code in itertools.islice(codes, 50_000)]:
            listed = '["' + '","'.join(batch) + '"]'
            text = f"CONVERT(UNHEX(code) USING {charset})"
            cursor.execute(
                f"SELECT UNHEX(code), CAST(CONVERT({text} USING utf32) AS BINARY)"
                " FROM JSON_TABLE(%s, '$[*]' COLUMNS (code CHAR(8) PATH '$')) codes"
                f" WHERE HEX({text}) = UPPER(code) AND CHAR_LENGTH({text}) = 1"
                # Some sets let a lead byte stand alone, and convert it to nothing.
                f" AND CHAR_LENGTH(CONVERT({text} USING utf32)) = 1",
                (listed,),
            )
            for code, character in cursor.fetchall():
                mapping[code] = chr(int.from_bytes(character, "big"))
    return mapping

"""Checks that the messages below the front ends name no key of Kafka Connect's, which a user of
another front end does not have. They take an id of src/model/setting_ids.h instead."""

import re
from pathlib import Path

from check_layers import is_test, source_files
from lab.binwake import ROOT

FOLDERS = ("engine/", "source/", "destination/")
# It holds the words that earlier releases have stored.
EXEMPT = {"engine/skips.cc"}

STRING = r'"((?:\\.|[^"\\\n])*)"'
# A comment, a character, or strings that the compiler joins.
TOKEN = re.compile(rf"//.*|'(?:\\.|[^'\\])'|(?P<strings>(?:{STRING}\s*)+)")
DOTTED_WORD = re.compile(r"\w+(?:\.[\w*]+)+")


def connect_keys(root: Path) -> re.Pattern[str]:
    rows = (root / "docs" / "keys.md").read_text().splitlines()
    cells = (row.split("|")[1] for row in rows if row.startswith("| `"))
    keys = {key for cell in cells for key in DOTTED_WORD.findall(cell)}
    choices = "|".join(re.escape(key).replace(r"\*", r"[\w.]+") for key in sorted(keys))
    key = rf"(?:producer\.override\.)?(?:{choices})"
    return re.compile(rf"(?<![\w.]){key}(?!\.?\w)")


def find_connect_keys(root: Path = ROOT) -> list[str]:
    keys = connect_keys(root)
    found = []
    for path in source_files(root):
        if not str(path).startswith(FOLDERS) or str(path) in EXEMPT or is_test(path):
            continue
        for token in TOKEN.finditer((root / "src" / path).read_text()):
            text = "".join(re.findall(STRING, token["strings"] or ""))
            # A string with no space is a key that code reads or stores, and no message.
            if " " in text:
                found += [f"src/{path} names {key}. Use a SettingId" for key in keys.findall(text)]
    return found

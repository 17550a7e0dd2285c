"""Checks that no message shows a key of Kafka Connect's to a user who has flags or a pipeline file.

A message may name such a key in three ways:

    throw Error("Set {}", setting::kKeyColumns);    an id of src/model/setting_ids.h
    UserMessage("Set snapshot.mode").for_pipeline("Give --snapshot")
    // Connect only.                                 above a statement that no pipeline can reach

An id that a pipeline lacks needs `or_else` or one of the last two. An error is passed on by its
`message()`, since `what()` has Connect's words."""

import re
from collections.abc import Iterator
from pathlib import Path

from check_layers import is_test, source_files
from lab.binwake import ROOT

FOLDERS = (
    "app/cli/",
    "commands/",
    "destination/",
    "encode/",
    "engine/",
    "net/",
    "runtime/",
    "source/",
    "state/",
)
# Only a connector's config leads to these.
CONNECT_ONLY = (
    "app/cli/compare_command.cc",
    "app/cli/serve_command.cc",
    "commands/compare/",
    "encode/debezium/lossy_forms.cc",
    "encode/plan/",
    "encode/transforms/",
    "net/http/router.cc",
    "net/kafka/slot_group.cc",
    "runtime/setup/",
    "runtime/worker/",
    "state/connect/",
)
# It holds the words that earlier releases have stored.
STORED_WORDS = "engine/skips.cc"

STRING = r'"((?:\\.|[^"\\\n])*)"'
# A comment, a character, a raw string, or strings that the compiler joins.
TOKEN = re.compile(rf"""//.*|'(?:\\.|[^'\\])'|R"\((?s:.*?)\)"|(?P<strings>(?:{STRING}\s*)+)""")
DOTTED_WORD = re.compile(r"\w+(?:\.[\w*]+)+")
SETTING_ID = re.compile(r"SettingId (\w+)\{(.*?)\};", re.DOTALL)
MESSAGE_CALL = re.compile(r"(?:throw \w+|UserMessage|\b(?:info|warn|warn_once|error))\(")
# Only our own errors have a capital, and a message().
CATCH = re.compile(r"catch \(const (?:[a-z]+::)*[A-Z]\w*& (\w+)\) \{")


def connect_keys(root: Path) -> re.Pattern[str]:
    rows = (root / "docs" / "keys.md").read_text().splitlines()
    cells = (row.split("|")[1] for row in rows if row.startswith("| `"))
    keys = {key for cell in cells for key in DOTTED_WORD.findall(cell)}
    choices = "|".join(re.escape(key).replace(r"\*", r"[\w.]+") for key in sorted(keys))
    key = rf"(?:producer\.override\.)?(?:{choices})"
    return re.compile(rf"(?<![\w.]){key}(?!\.?\w)")


def ids_that_a_pipeline_lacks() -> set[str]:
    header = (ROOT / "src/model/setting_ids.h").read_text()
    spellings = {name: re.findall(STRING, body) for name, body in SETTING_ID.findall(header)}
    return {name for name, each in spellings.items() if not any(each[1:2])}


class Source:
    """A file's text, and its `code`: the same with blanks for its comments and strings."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.code = TOKEN.sub(lambda token: " " * len(token[0]), text)

    def end_of(self, start: int, ends: str) -> int:
        """The place after the first of `ends` that leaves no bracket open."""
        depth = 0
        for place in range(start, len(self.code)):
            character = self.code[place]
            depth += (character in "({") - (character in ")}")
            if depth <= 0 and character in ends:
                return place + 1
        return len(self.code)

    def messages_with(self, method: str) -> list[range]:
        starts = (found.start() for found in re.finditer(r"UserMessage\(", self.code))
        spans = (range(start, self.end_of(start, ")")) for start in starts)
        call = re.compile(rf"\s*\.{method}\(")
        return [span for span in spans if call.match(self.code, span.stop)]

    def marked_statements(self) -> list[range]:
        starts = (found.start() for found in re.finditer(r"// Connect only\b", self.text))
        return [range(start, self.end_of(start, ";}")) for start in starts]

    def uses_of_what(self) -> Iterator[int]:
        """Where a caught error's `what()` is itself an argument of another message."""
        for catch in CATCH.finditer(self.code):
            end = self.end_of(catch.end() - 1, "}")
            what = re.compile(rf",\s*({catch[1]}\.what\(\))\s*[,)]")
            for call in MESSAGE_CALL.finditer(self.code, catch.end(), end):
                for found in what.finditer(self.code, call.end(), self.end_of(call.start(), ")")):
                    before = self.code[call.end() : found.start()]
                    if before.count("(") == before.count(")"):
                        yield found.start(1)


def faults_of(source: Source, keys: re.Pattern[str], lacking: set[str]) -> Iterator[str]:
    for_connect = source.marked_statements() + source.messages_with("for_pipeline")
    with_fallback = for_connect + source.messages_with("or_else")
    for token in TOKEN.finditer(source.text):
        text = "".join(re.findall(STRING, token["strings"] or ""))
        # A string with no space or value is a key that code reads or stores, and no message.
        if re.search("[ =]", text) and not any(token.start() in span for span in for_connect):
            yield from (f"names {key}. Use a SettingId" for key in keys.findall(text))
    for use in re.finditer(r"setting::(k\w+)(\.connect)?", source.code):
        if use[2] and not any(use.start() in span for span in for_connect):
            yield f"takes Connect's spelling of {use[1]}. Let the front end spell it"
        elif use[1] in lacking and not any(use.start() in span for span in with_fallback):
            yield f"names {use[1]}, which a pipeline lacks. Add or_else"
    for _ in source.uses_of_what():
        yield "passes an error on in Connect's words. Use message(), not what()"


def find_connect_keys(root: Path = ROOT) -> list[str]:
    keys = connect_keys(root)
    lacking = ids_that_a_pipeline_lacks()
    return [
        f"src/{path} {fault}"
        for path in source_files(root)
        if str(path).startswith(FOLDERS)
        and not (str(path).startswith((*CONNECT_ONLY, STORED_WORDS)) or is_test(path))
        for fault in faults_of(Source((root / "src" / path).read_text()), keys, lacking)
    ]

"""The docs name only commands, flags, make targets, files and headings that exist."""

import re
import shlex
import subprocess
from functools import cache
from itertools import takewhile

import pytest

from lab.binwake import BINWAKE, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
OPERATORS = {"|", "||", "&&", ";", "&", "(", ")"}
SOURCE_PATH = re.compile(r"(src|tests|tools|scripts|cmake|console|examples|docs|\.ci)/[\w./*-]*")


@cache
def syntax_of(*command):
    """Its flags and its subcommands, as its help lists them."""
    text = subprocess.check_output([BINWAKE, *command, "--help"], text=True)
    options, *groups = re.split(r"\n(?:Subcommands|Commands to .*):\n", text)
    names = re.findall(r"^  (-[\w,-]+)", options, re.MULTILINE)
    listed = "\n".join(group.partition("\n\n")[0] for group in groups)
    verbs = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    return {flag for name in names for flag in name.split(",")}, set(verbs)


def flags_from(*command):
    flags, verbs = syntax_of(*command)
    return flags.union(*(flags_from(*command, verb) for verb in verbs))


def flags_in(words):
    return [word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)]


def faults_of_binwake(words):
    command = []
    for word in takewhile(re.compile(r"[a-z][\w-]*").fullmatch, words):
        verbs = syntax_of(*command)[1]
        if not verbs:
            break
        if word not in verbs:
            return [f"no command {' '.join([*command, word])}"]
        command.append(word)
    known = syntax_of(*command)[0]
    return [f"no flag {flag}" for flag in flags_in(words) if flag not in known]


def faults_of_make(words):
    known = re.findall(r"^([\w-]+):(?!=)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    targets = [word for word in words if "=" not in word and not word.startswith("-")]
    return [f"no target {target}" for target in targets if target not in known]


def commands_in(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = []
    for word in [*lexer, ";"]:
        if word in OPERATORS:
            yield words
            words = []
        elif words or not re.fullmatch(r"\$|sudo|[A-Z_]+=.*", word):
            words.append(word)


def faults_of_line(line):
    if not re.search(r"\b(binwake|make) ", line):
        return
    for program, *words in filter(None, commands_in(line)):
        if program.rpartition("/")[2] == "binwake":
            yield from faults_of_binwake(words)
        elif program == "make":
            yield from faults_of_make(words)


def faults_of_span(span):
    """Prose also names a command without the program, and a flag without its command."""
    first, *rest = span.split() or [""]
    if first in syntax_of()[1] and flags_in(rest):
        yield from faults_of_line(f"binwake {span}")
    elif re.match(r"--[a-z]", first):
        yield from (
            f"no flag {flag}" for flag in flags_in(span.split()) if flag not in flags_from()
        )
    elif SOURCE_PATH.fullmatch(span) and not any(ROOT.glob(span)):
        yield f"no file {span}"
    else:
        yield from faults_of_line(span)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def links_in(text):
    return [link for link in re.findall(r"\]\(([^)]+)\)", text) if "://" not in link]


def faults_of(page):
    text = page.read_text()
    for language, block in FENCE.findall(text):
        if language in ("", "sh", "console"):
            for line in block.replace("\\\n", " ").splitlines():
                yield from faults_of_line(line)
    prose = FENCE.sub("", text)
    for span in re.findall(r"`([^`]+)`", prose):
        yield from faults_of_span(" ".join(span.split()))
    for link in links_in(prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"no page {link}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page_names_only_what_exists(page):
    assert list(faults_of(page)) == []


def test_readme_links_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links_in((ROOT / "README.md").read_text())}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_each_commands_flags_are_in_the_docs():
    named = set(re.findall(r"--[a-z-]+", "".join(page.read_text() for page in PAGES)))
    assert {flag for flag in flags_from() if flag.startswith("--")} - named == set()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("`binwake tale URL`", "no command tale"),
        ("`binwake offsets\nwipe`", "no command offsets wipe"),
        ("`binwake tail URL --form now`", "no flag --form"),
        ("`offsets show --yes`", "no flag --yes"),
        ("`--dry`", "no flag --dry"),
        ("```sh\nbuild/binwake run a.json \\\n  --yes=1  # a flag of rewind\n```", "no flag --yes"),
        ("1. So:\n\n   ```\n   $ cat a | A=1 binwake inspect - --sum\n   ```", "no flag --sum"),
        ("```sh\nmake && sudo make JOBS=2 tests\n```", "no target tests"),
        ("`src/base/nothing.h`", "no file src/base/nothing.h"),
        ("[a](other.md)", "no page other.md"),
        ("# One\n```sh\n# Two\n```\n[a](#one), [b](page.md#two)", "no page page.md#two"),
    ],
)
def test_planted_fault_is_found(tmp_path, text, fault):
    page = tmp_path / "page.md"
    page.write_text(text)
    assert list(faults_of(page)) == [fault]

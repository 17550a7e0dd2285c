"""The installed man pages, and the completions in real shells."""

import gzip
import os
import pty
import re
import select
import subprocess

import pytest

from lab.binwake import BINWAKE
from support.packages import output_of

pytestmark = pytest.mark.packages

# What is typed before the Tab key, and the line after it.
COMPLETIONS = {
    "binwake rewi": "binwake rewind",
    "binwake --vers": "binwake --version",
    "binwake offsets und": "binwake offsets undo",
    "binwake offsets set --new": "binwake offsets set --new-server",
    "binwake run work": "binwake run worker.properties",
    "binwake run worker.properties --until": "binwake run worker.properties --until-caught-up",
    "binwake run --log-format j": "binwake run --log-format json",
    "binwake run --log-format=j": "binwake run --log-format=json",
    "binwake run --state-dir sta": "binwake run --state-dir state",
    "binwake verify --defaults-file work": "binwake verify --defaults-file worker.properties",
    # No file fits here, and no other command's option.
    "binwake run --set work": "binwake run --set work",
    "binwake tail work": "binwake tail work",
    "binwake tail --dry": "binwake tail --dry",
}


def helps(*words):
    """Each command's words and its --help."""
    text = output_of(BINWAKE, *words, "--help")
    yield words, text
    listed = re.findall(r"^(?:Subcommands|Commands to .*):\n((?:  .*\n)+)", text, re.M)
    for name in re.findall(r"^  (\w+) ", "".join(listed), re.M):
        yield from helps(*words, name)


def test_each_command_has_a_page_with_its_options_and_examples(root, tmp_path):
    pages = {}
    for packed in (root / "usr/share/man/man1").iterdir():
        pages[packed.stem] = tmp_path / packed.stem
        pages[packed.stem].write_bytes(gzip.decompress(packed.read_bytes()))
    assert "binwake-offsets-show.1" in pages
    assert output_of("mandoc", "-Tlint", "-Wwarning", *pages.values()) == ""
    for words, text in helps():
        page = output_of("mandoc", "-Tascii", pages.pop("-".join(["binwake", *words]) + ".1"))
        shown = " ".join(re.sub(".\b", "", page).split())
        for part in re.findall(r"--[\w-]+|(?<=^  )binwake .*", text, re.M):
            assert part in shown, words
    assert not pages


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "worker.properties").touch()
    (tmp_path / "stale.txt").touch()
    (tmp_path / "state").mkdir()
    return tmp_path


def lines_after_tab(command, setup, folder):
    """Types each line at a terminal, then Tab, and then an echo before it."""
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "vt100", "PS1": "%%> "}
    options = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    shell = subprocess.Popen(command, cwd=folder, env=environment, **options)

    def answer_to(keys, pattern):
        os.write(ours, keys.encode())
        seen = ""
        while not (found := re.search(pattern, seen, re.S)):
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096).decode()
        return found

    try:
        answer_to("", "%> ")
        answer_to(f"{setup}; echo SET''UP\n", "SETUP.*%> ")
        return {
            typed: answer_to(f"{typed}\t\x01echo GO''T \n", r"GOT ([^\r]*)\r.*%> ")[1].rstrip("/=")
            for typed in COMPLETIONS
        }
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)


def test_bash_completes(root, folder):
    setup = f"source {root}/usr/share/bash-completion/completions/binwake"
    assert lines_after_tab(["bash", "--norc", "-i"], setup, folder) == COMPLETIONS


def test_zsh_completes(root, folder):
    setup = f"bindkey -e; fpath+=({root}/usr/share/zsh/vendor-completions)"
    setup += "; autoload compinit; compinit -u -D"
    assert lines_after_tab(["zsh", "--no-rcs", "-i"], setup, folder) == COMPLETIONS


def test_fish_completes(root, folder):
    script = f"source {root}/usr/share/fish/vendor_completions.d/binwake.fish; complete -C $argv"
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    for typed, whole in COMPLETIONS.items():
        lines = output_of("fish", "-c", script, typed, cwd=folder, env=environment).splitlines()
        offers = [line.split("\t")[0].rstrip("/") for line in lines]
        assert offers == ([] if typed == whole else [whole.split()[-1]]), typed

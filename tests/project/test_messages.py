import re

import pytest

from check_layers import source_files
from check_messages import find_connect_keys
from lab.binwake import ROOT


def test_finds_connect_keys_only_in_messages_below_the_front_ends(tmp_path):
    code = r"""
        // Set snapshot.mode in a "comment snapshot.mode".
        put('"', "snapshot.mode");
        throw Error("raise the topic's max.message.bytes, or {}", setting::kSnapshotMode);
        throw Error("set snapshot."
                    "mode. Or lower producer.override.batch.size");
    """
    for file in ("source/a.cc", "source/a_test.cc", "config/a.cc"):
        (tmp_path / "src" / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "src" / file).write_text(code)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    assert find_connect_keys(tmp_path) == [
        "src/source/a.cc names snapshot.mode. Use a SettingId",
        "src/source/a.cc names producer.override.batch.size. Use a SettingId",
    ]


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        (
            'throw Error("set {}", setting::kRetriesMax);',
            "names kRetriesMax, which a pipeline lacks",
        ),
        ('log.warn("{}", UserMessage("{}", setting::kRetriesMax).or_else(""));', None),
        ('UserMessage("{}", setting::kRetriesMax); other.or_else("");', "names kRetriesMax"),
        ("return setting::kKeyColumns.connect;", "takes Connect's spelling of kKeyColumns"),
        ('UserMessage("set snapshot.mode").for_pipeline("give --snapshot");', None),
        ('UserMessage("a").for_pipeline("set snapshot.mode");', "names snapshot.mode"),
        ('// Connect only.\nif (a) { f("set snapshot.mode"); g("snapshot.mode=x"); }', None),
        ('// Connect only.\nif (a) { f(); }\ng("snapshot.mode=x");', "names snapshot.mode"),
        ('catch (const Error& e) { throw Error("a: {}", e.what()); }', "passes an error on"),
        ('catch (const std::exception& e) { throw Error("a: {}", e.what()); }', None),
    ],
)
def test_no_message_falls_back_to_a_connect_key(tmp_path, code, fault):
    (tmp_path / "src/net").mkdir(parents=True)
    (tmp_path / "src/net/a.cc").write_text(code)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    found = find_connect_keys(tmp_path)
    assert [fault in each for each in found] == ([True] if fault else [])


def test_each_code_that_a_stored_skip_may_have_is_still_thrown():
    stored = re.findall(r'^ +\{"(\w+)",', (ROOT / "src/engine/skips.cc").read_text(), re.MULTILINE)
    code = "".join(
        (ROOT / "src" / path).read_text() for path in source_files(ROOT) if "_test" not in path.name
    )
    assert "incident" in stored
    assert set(stored) - set(re.findall(r'Fault\{"(\w+)"', code)) == {"other"}

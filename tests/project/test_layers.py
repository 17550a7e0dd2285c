from check_layers import find_shared_names, find_violations


def write_sources(root, includes):
    for file, headers in includes.items():
        path = root / "src" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"#include {header}\n" for header in headers))


def test_finds_includes_against_the_layout(tmp_path):
    headers = ["<librdkafka/rdkafka.h>", '"base/a.h"', '"source/ddl/a.h"']
    files = ["net/kafka/a.cc", "source/stream/a.cc", "state/a.cc", "misc/a.cc"]
    write_sources(tmp_path, dict.fromkeys(files[:3], headers) | {files[3]: []})
    assert find_violations(tmp_path) == [
        "src/misc/a.cc is in no group of the layout",
        "src/net/kafka/a.cc may not include source/ddl/a.h",
        "src/source/stream/a.cc may not include librdkafka/rdkafka.h",
        "src/state/a.cc may not include librdkafka/rdkafka.h",
        "src/state/a.cc may not include source/ddl/a.h",
    ]


def test_lets_config_include_only_base_and_model(tmp_path):
    others = ["net/kafka/a.h", "engine/a.h", "encode/transforms/a.h", "source/locate/a.h"]
    headers = [f'"{name}"' for name in ["base/a.h", "model/a.h", "config/a.h", *others]]
    write_sources(tmp_path, {"config/connect/a.cc": headers})
    assert find_violations(tmp_path) == [
        f"src/config/connect/a.cc may not include {name}" for name in others
    ]


def test_finds_folders_that_include_each_other(tmp_path):
    write_sources(tmp_path, {"net/a/x.h": ['"net/b/x.h"'], "net/b/x.h": ['"net/a/x.h"']})
    assert find_violations(tmp_path) == ["these folders include each other: net/a, net/b"]


def test_finds_includes_that_bypass_the_registry(tmp_path):
    files = [
        "destination/registry/registry.cc",
        "destination/mysql/b.cc",
        "app/a_test.cc",
        "app/a.cc",
    ]
    write_sources(tmp_path, {file: ['"destination/mysql/a.h"'] for file in files})
    assert find_violations(tmp_path) == [
        "src/app/a.cc may reach destination/mysql/a.h only through the registry"
    ]


def test_finds_private_functions_of_one_name(tmp_path):
    (tmp_path / "src" / "sink").mkdir(parents=True)
    for file, name in [("a.cc", "read"), ("b.cc", "read"), ("c.cc", "ask"), ("c_test.cc", "ask")]:
        text = f"namespace {{\nint {name}(int a) {{}}\n}}  // namespace\n"
        (tmp_path / "src" / "sink" / file).write_text(text)
    assert find_shared_names(tmp_path) == ["src/sink: a.cc and b.cc each define read. Rename one"]

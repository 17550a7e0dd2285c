"""Checks the direct includes of src/ against its layout, which docs/design.md describes,
and that no two files of a folder have a private name in common."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from lab.binwake import ROOT

CORE = {"base", "model"}
ADAPTERS = CORE | {"net", "engine", "source", "state", "encode"}
# Each group, and the other groups that it may include.
GROUPS = {
    "base": set(),
    "model": {"base"},
    "net": CORE,
    "engine": CORE,
    "source": CORE | {"net", "engine"},
    "state": CORE | {"net", "engine"},
    "encode": CORE | {"net", "engine"},
    "destination": ADAPTERS,
    "config": CORE,
    "runtime": ADAPTERS | {"destination", "config"},
    "commands": ADAPTERS | {"destination", "config", "runtime"},
    "app": ADAPTERS | {"destination", "config", "runtime", "commands"},
}

# A client library's headers stay inside the folders that wrap it.
LIBRARY_OWNERS = {
    "librdkafka/": {"net/kafka", "destination/kafka"},
    "curl/": {"base", "net/http"},
    "mysql.h": {"net/mysql"},
    "sqlite3.h": {"state"},
    "leveldb/": {"source/cascade"},
    "microhttpd.h": {"net/http"},
    "prometheus/": {"runtime/monitor"},
    "CLI/": {"app/cli"},
}

# Only this folder may include the destinations that it lists.
REGISTRY = Path("destination/registry")

INCLUDE = re.compile(r'^#include (["<])(.*)[">]', re.MULTILINE)
PRIVATE_BLOCK = re.compile(r"^namespace \{\n(.*?)^\}  // namespace\n", re.MULTILINE | re.DOTALL)
FUNCTION = re.compile(r"^\w[^(={;\n]*[ &*](\w+)\(", re.MULTILINE)


def source_files(root: Path) -> list[Path]:
    src = root / "src"
    return sorted(path.relative_to(src) for path in src.rglob("*") if path.suffix in (".h", ".cc"))


def is_test(path: Path) -> bool:
    return path.stem.endswith(("_test", "_fuzz"))


def may_include(path: Path, header: str, is_ours: bool) -> bool:
    group = path.parts[0]
    if is_ours:
        return header.split("/")[0] in {group, *GROUPS.get(group, ())}
    owners = (folders for start, folders in LIBRARY_OWNERS.items() if header.startswith(start))
    return all(str(path.parent) in folders for folders in owners)


def registered_folders(root: Path) -> set[Path]:
    """The destinations that have an entry in the registry."""
    file = root / "src" / REGISTRY / "registry.cc"
    headers = INCLUDE.findall(file.read_text()) if file.exists() else []
    folders = {Path(header).parent for _, header in headers if header.startswith("destination/")}
    return folders - {REGISTRY}


def bypasses_registry(path: Path, header: str, registered: set[Path]) -> bool:
    closed = registered - set(path.parents)
    return path.parent != REGISTRY and not is_test(path) and bool(closed & {*Path(header).parents})


def find_violations(root: Path = ROOT) -> list[str]:
    violations = []
    registered = registered_folders(root)
    uses: dict[str, set[str]] = defaultdict(set)
    for path in source_files(root):
        if path.parts[0] not in GROUPS:
            violations.append(f"src/{path} is in no group of the layout")
        for mark, header in INCLUDE.findall((root / "src" / path).read_text()):
            if not may_include(path, header, mark == '"'):
                violations.append(f"src/{path} may not include {header}")
            elif bypasses_registry(path, header, registered):
                violations.append(f"src/{path} may reach {header} only through the registry")
            elif mark == '"' and Path(header).parent != path.parent and not is_test(path):
                uses[str(path.parent)].add(str(Path(header).parent))
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        violations.append(
            f"these folders include each other: {', '.join(sorted({*error.args[1]}))}"
        )
    return violations


def find_shared_names(root: Path = ROOT) -> list[str]:
    """A folder is compiled as one unit, where such functions would silently overload each other."""
    owners: dict[tuple[Path, str], set[str]] = defaultdict(set)
    for path in source_files(root):
        if path.suffix == ".cc" and not is_test(path):
            private = "".join(PRIVATE_BLOCK.findall((root / "src" / path).read_text()))
            for name in FUNCTION.findall(private):
                owners[path.parent, name].add(path.name)
    return [
        f"src/{folder}: {' and '.join(sorted(files))} each define {name}. Rename one"
        for (folder, name), files in owners.items()
        if len(files) > 1
    ]

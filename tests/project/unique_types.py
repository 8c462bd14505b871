"""Checks that no two headers of the command define a type of one name, whose inline members the linker would mix up."""

import re
from collections import defaultdict

from tree import finish, sources


def main() -> None:
    homes: defaultdict[str, list[str]] = defaultdict(list)
    for header in sources("ports/linux"):
        if header.suffix == ".hpp":
            for name in re.findall(r"^(?:class|struct|enum class) (\w+)[^;]*?\{", header.read_text(), re.MULTILINE):
                homes[name].append(str(header))
    finish(len(homes), "types", [f"{name} is in {' and '.join(paths)}" for name, paths in homes.items() if paths[1:]])


if __name__ == "__main__":
    main()

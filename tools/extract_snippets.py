"""Turns the C++ blocks of Markdown pages into sources, so that the tests can compile them.

A block with `main` is a whole program. Any other becomes a function's body.
"""

import argparse
import re
from pathlib import Path

CPP_BLOCK = re.compile(r"^```cpp\n(.*?)^```", re.MULTILINE | re.DOTALL)


def source_of(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    parts = []
    for number, block in enumerate(CPP_BLOCK.finditer(text)):
        line = text.count("\n", 0, block.start(1)) + 1
        code = f'#line {line} "{page.name}"\n{block[1]}'
        if "int main(" not in code:
            code = f'#include "snippet_scene.hpp"\nvoid snippet_{number}() {{\n{code}}}\n'
        parts.append(code)
    return "".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    arguments = parser.parse_args()
    for page in arguments.pages:
        if source := source_of(page):
            (arguments.folder / f"{page.stem}.cu").write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main()

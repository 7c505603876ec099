"""Rewrite the generated parts of the manual; `make docs` runs this.

A part stands between `<!-- generated: NAME [ARGUMENTS] -->` and `<!-- end -->`, where NAME is
`glossary`, `reference`, `variables` or a function in result_tables.py.
"""

import re

import result_tables
from api_reference import glossary, reference, variables

PART = re.compile(r"^(<!-- generated: (.*?) -->\n).*?^(<!-- end -->)", flags=re.M | re.S)
FROM_THE_CODE = {"glossary": glossary, "reference": reference, "variables": variables}
PAGES = [
    page
    for pattern in ("README.md", "docs/*.md", "notebooks/README.md")
    for page in sorted(result_tables.ROOT.glob(pattern))
]


def filled(text: str) -> str:
    def part(found: re.Match[str]) -> str:
        name, *arguments = found[2].split()
        write = FROM_THE_CODE.get(name) or getattr(result_tables, name)
        return f"{found[1]}\n{write(*arguments)}\n\n{found[3]}"

    return PART.sub(part, text)


if __name__ == "__main__":
    for page in PAGES:
        text = page.read_text("utf-8")
        if (current := filled(text)) != text:
            page.write_text(current, "utf-8", newline="\n")
            print("Rewrote", page.name)

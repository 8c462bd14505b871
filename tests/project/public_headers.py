"""Compiles each public header on its own, after macros that firmware frameworks are known to define."""

from tree import COMPILERS, ROOT, complaints, finish, sources

HOSTILE_MACROS = """
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(x) ((x) > 0 ? (x) : -(x))
#define round(x) ((long)((x) + 0.5))
#define B0 0
#define D0 0
"""


def main() -> None:
    headers = sources("include")
    problems = []
    for header in headers:
        include = f"#include <{header.relative_to(ROOT / 'include')}>\n"
        for language in ["c", "cpp"] if header.suffix == ".h" else ["cpp"]:
            for prelude in ["", HOSTILE_MACROS]:
                problems += complaints([*COMPILERS[language], "-fsyntax-only", "-"], prelude + include)
    finish(len(headers), "headers", problems)


if __name__ == "__main__":
    main()

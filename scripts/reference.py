"""Writes docs/reference from the headers' comments and the docstrings: reference.py [--check]"""

import ast
import builtins
import functools
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "python"))

import gpuarray  # noqa: E402

NOTICE = "`scripts/reference.py` writes this page from {}.\n"
# What a reader of declarations has no use for.
SCAFFOLDING = re.compile(
    r"^(#(include|ifndef|ifdef|if|else|endif)\b.*|#define \w+_H|GPUARRAY_(BEGIN|END)_C)\n"
    r"|(?<!#define )GPUARRAY_PUBLIC ",
    re.MULTILINE,
)


INTERNAL = re.compile(r"Handle|_abi\.|ctypes\.|handle:|raw:")


def prose(comment: str) -> str:
    """A comment as Markdown, where a star is text unless it is in code."""
    text = re.sub(r"^ \* ?", "", comment, flags=re.MULTILINE).strip()
    return re.sub(r"(`[^`]*`)|\*", lambda found: found[1] or r"\*", text)


def header_section(header: Path) -> Iterator[str]:
    text = SCAFFOLDING.sub("", header.read_text())
    yield f"## {header.name}\n"
    for comment, code in re.findall(r"^/\*\*(?!<)(.*?)\*/\n(.*?)(?=^/\*\*|\Z)", text, re.M | re.S):
        first, _, rest = code.partition("\n\n")
        is_file = "@file " in comment
        if is_file:
            yield prose(comment.replace("@file ", "")) + "\n"
        elif name := re.match(r"(?!#|typedef)[^(;{]*?(\w+)\(", first):
            yield f"### {name[1]}\n"
            first = re.sub(r"\s*\n\s+", "\n    ", first)
        if first.strip():
            yield f"```c\n{first.strip()}\n```\n"
        if not is_file:
            yield prose(comment) + "\n"
        if rest.strip():
            yield f"```c\n{rest.strip()}\n```\n"


def c_page() -> Iterator[str]:
    headers = sorted((ROOT / "include/gpuarray").glob("*.h"))
    headers = [header for header in headers if not re.match("backend|gpuarray|abi_", header.name)]
    yield "# C reference\n"
    yield NOTICE.format("the comments of the headers")
    yield ", ".join(f"[{header.name}](#{header.stem}h)" for header in headers) + "\n"
    for header in headers:
        yield from header_section(header)


def signature(function: Any) -> str:
    """As its source spells it, which is the same on every version of Python."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    parameters = re.sub(r"^(self|cls)\b(: \w+)?(, /)?(, )?", "", ast.unparse(node.args))
    result = ast.unparse(node.returns) if node.returns else "None"
    is_plain = result == "None" or node.name == "__new__"
    return f"({parameters})" + ("" if is_plain else f" -> {result}")


def assigned(initializer: Any) -> list[str]:
    """The attributes that an __init__ sets."""
    if not inspect.isfunction(initializer):
        return []
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(initializer))))
    stores = [n for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
    return sorted(node.attr for node in stores if ast.unparse(node.value) == "self")


def entry(level: str, name: str, call: str, described: Any) -> Iterator[str]:
    yield f"{level} {name}\n"
    if call:
        lines = textwrap.fill(name.rpartition(".")[2] + call, 100, subsequent_indent="    ")
        yield f"```py\n{lines}\n```\n"
    if described.__doc__:
        yield inspect.cleandoc(described.__doc__) + "\n"


def class_section(name: str, kind: type) -> Iterator[str]:
    members: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("gpuarray"):
            members |= vars(base)
    makers = [inspect.unwrap(members[key]) for key in ("__new__", "__init__") if key in members]
    calls = [signature(maker) for maker in makers if maker.__code__.co_filename.endswith(".py")]
    # Users do not make what takes a handle.
    yield from entry("##", name, next((c for c in calls if not INTERNAL.search(c)), ""), kind)
    properties = {
        key: member
        for key, member in members.items()
        if isinstance(member, property | functools.cached_property)
    }
    plain = [
        *inspect.get_annotations(kind),
        *assigned(members.get("__init__")),
        *(k for k, p in properties.items() if not p.__doc__),
    ]
    if fields := [f"`{key}`" for key in dict.fromkeys(plain) if key[0] != "_"]:
        yield f"Attributes: {', '.join(fields)}.\n"
    for key, member in sorted(members.items()):
        member = getattr(member, "__func__", member)
        if key[0] == "_":
            continue
        if inspect.isfunction(member):
            yield from entry("###", f"{name}.{key}", signature(member), member)
        elif key in properties and member.__doc__:
            yield from entry("###", f"{name}.{key}", "", member)


def python_page() -> Iterator[str]:
    yield "# Python reference\n"
    yield NOTICE.format("the docstrings")
    ufuncs: list[str] = []
    constants: list[str] = []
    # These are not in __all__, where a star import would hide Python's own behind them.
    shadowing = {name for name in dir(gpuarray) if hasattr(builtins, name) and name[0] != "_"}
    public = {name: getattr(gpuarray, name) for name in {*gpuarray.__all__, *shadowing}}
    for part in ("fft", "random"):
        module = getattr(gpuarray, part)
        public |= {f"{part}.{name}": getattr(module, name) for name in module.__all__}
    for name, value in sorted(public.items()):
        if inspect.isclass(value):
            yield from class_section(name, value)
        elif inspect.isfunction(inspect.unwrap(value)):
            yield from entry("##", name, signature(value), value)
        else:
            (ufuncs if callable(value) else constants).append(f"`{name}`")
    yield "## Types and constants\n"
    yield textwrap.fill(f"{', '.join(constants)}.", 100) + "\n"
    yield "## Elementwise functions\n"
    yield textwrap.fill(f"Each has its usual meaning, and takes `out`: {', '.join(ufuncs)}.", 100)
    yield ""


def main(options: list[str]) -> str | None:
    for name, parts in ("c", c_page()), ("python", python_page()):
        page, text = ROOT / f"docs/reference/{name}.md", "\n".join(parts)
        if options != ["--check"]:
            page.write_text(text)
        elif page.read_text() != text:
            return f"{page.relative_to(ROOT)} is out of date; run scripts/reference.py"
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Writes the ctypes declarations, as Clang reads the headers: declarations.py [--check]"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Node = dict[str, Any]

NOTICE = '"""{}\n\nscripts/declarations.py writes this file from {}.\n"""\n'
NOTICE += "\n# fmt: off\n# ruff: noqa: E501, RUF100\n"
CONSTANT = re.compile(r"(GA|GE|DLPACK)_\w+")
NUMBERS = {
    "int": "c.c_int",
    "unsigned int": "c.c_uint",
    "char": "c.c_char",
    "unsigned char": "c.c_ubyte",
    "float": "c.c_float",
    "double": "c.c_double",
    "size_t": "c.c_size_t",
    "ssize_t": "c.c_ssize_t",
    **{f"{u}int{n}_t": f"c.c_{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)},
}
SIZED = '''
class Sized(c.Structure):
    """A struct that begins with its own size."""

    def __init__(self, **fields: object) -> None:
        super().__init__(struct_size=c.sizeof(self), **fields)
'''


def clang(source: str, *options: str) -> str:
    command = ["clang", "-std=c11", "-w", f"-I{ROOT / 'include'}", *options, "-xc", "-"]
    return subprocess.check_output(command, input=source, text=True)


def parts(node: Node, kind: str) -> list[Node]:
    return [part for part in node.get("inner", ()) if part.get("kind") == kind]


def nodes_under(node: Node) -> Iterator[Node]:
    for part in node.get("inner", ()):
        yield part
        yield from nodes_under(part)


class Header:
    """The declarations of a header, and of those that it includes, but for the system's."""

    def __init__(self, path: Path) -> None:
        # What the system declares comes first, and is left out.
        texts = "".join(header.read_text() for header in sorted(path.parent.glob("*.h")))
        system = "".join(re.findall(r"^#include <(?:sys/)?\w+\.h>\n", texts, re.M))
        source = f'{system}int first_own;\n#include "{path}"\n'
        defines = clang(source, "-E", "-dM")
        self.texts = sorted(re.findall(r'^#define (GPUARRAY_\w+) (".*")$', defines, re.M))
        macros = re.findall(r'^#define (\w+) [^"\n]+$', defines, re.M)
        # As an enumerator, a macro gets its value from the compiler.
        for name in sorted(filter(CONSTANT.fullmatch, macros)):
            source += f"enum {{ macro_{name} = (long){name} }};\n"
        nodes = json.loads(clang(source, "-fsyntax-only", "-Xclang", "-ast-dump=json"))["inner"]
        self.nodes = nodes[[node.get("name") for node in nodes].index("first_own") + 1 :]
        self.typedefs = {node["name"]: node for node in self.all("TypedefDecl")}
        self.defined: set[str] = set()

    def all(self, kind: str) -> list[Node]:
        return [node for node in self.nodes if node["kind"] == kind]

    def ctype(self, spelled: str) -> str:
        """For Clang's spelling of a type."""
        name = re.sub(r"\b(const|struct|restrict)\b", "", spelled).strip()
        if "(" in name:
            return "c.c_void_p"
        if array := re.fullmatch(r"(.*)\[(\d+)\]", name):
            return f"{self.ctype(array[1])} * {array[2]}"
        if name.endswith("*"):
            target = name[:-1].strip()
            if target == "char":
                return "c.c_char_p"
            is_known = target in NUMBERS or target in self.defined or target.endswith("*")
            return f"c.POINTER({self.ctype(target)})" if is_known else "c.c_void_p"
        if name in self.defined:
            return name
        if name in self.typedefs and self.typedefs[name]["type"]["qualType"] != f"struct {name}":
            return self.ctype(self.typedefs[name]["type"]["qualType"])
        return "c.c_int" if name.startswith("enum ") else NUMBERS[name]

    def constants(self) -> Iterator[str]:
        yield from map(" = ".join, self.texts)
        for enum in self.all("EnumDecl"):
            value = -1
            for member in parts(enum, "EnumConstantDecl"):
                given = [node for node in nodes_under(member) if node["kind"] == "ConstantExpr"]
                value = int(given[0]["value"]) if given else value + 1
                yield f"{member['name'].removeprefix('macro_')} = {value}"

    def structs(self) -> Iterator[str]:
        names = {
            part["decl"]["id"]: name
            for name, typedef in self.typedefs.items()
            for part in nodes_under(typedef)
            if part.get("kind") == "RecordType" and "(" not in typedef["type"]["qualType"]
        }
        for record in self.all("RecordDecl"):
            if not (fields := parts(record, "FieldDecl")):
                continue
            name = names.get(record["id"]) or record["name"]
            base = "c.Union" if record["tagUsed"] == "union" else "c.Structure"
            base = "Sized" if fields[0]["name"] == "struct_size" else base
            yield f"\n\nclass {name}({base}):\n    _fields_ = ("
            for field in fields:
                yield f'        ("{field["name"]}", {self.ctype(field["type"]["qualType"])}),'
            yield "    )"
            self.defined.add(name)

    def prototypes(self) -> Iterator[str]:
        for function in sorted(self.all("FunctionDecl"), key=lambda node: node["name"]):
            if function.get("storageClass") == "static" or function.get("variadic"):
                continue
            result = function["type"]["qualType"].partition("(")[0].strip()
            types = ["None" if result == "void" else self.ctype(result)]
            for parameter in parts(function, "ParmVarDecl"):
                types.append(self.ctype(parameter["type"]["qualType"]))
            # A c_void_p takes an address, a handle, a reference, an array and bytes alike.
            types[1:] = [t.replace("c_char_p", "c_void_p") for t in types[1:]]
            types = ["c.c_void_p" if t.startswith("c.POINTER") else t for t in types]
            types = [f"abi.{t}" if t in self.defined else t for t in types]
            yield f'    "{function["name"]}": [{", ".join(types)}],'


def files() -> dict[str, list[str]]:
    own = Header(ROOT / "include/gpuarray/gpuarray.h")
    structs, prototypes = list(own.structs()), list(own.prototypes())
    needs_abi = any("abi." in line for line in prototypes)
    dlpack = Header(ROOT / "python/fast_call/dlpack.h")
    return {
        "abi.py": [
            NOTICE.format("The constants and structs of the C interface.", "the public headers"),
            "import ctypes as c\n",
            *own.constants(),
            "\n" + SIZED.rstrip(),
            *structs,
        ],
        "prototypes.py": [
            NOTICE.format("Each C function's result and parameters.", "the public headers"),
            "import ctypes as c\nfrom typing import Any\n" + "\nfrom . import abi\n" * needs_abi,
            "PROTOTYPES: dict[str, list[Any]] = {",
            *prototypes,
            "}",
        ],
        "dlpack_abi.py": [
            NOTICE.format("DLPack's constants and structs.", "python/fast_call/dlpack.h"),
            "import ctypes as c\n",
            *dlpack.constants(),
            *dlpack.structs(),
        ],
    }


def main(options: list[str]) -> str | None:
    for name, lines in files().items():
        path, text = ROOT / "python/gpuarray/_capi" / name, "\n".join(lines) + "\n"
        if options != ["--check"]:
            path.write_text(text)
        elif path.read_text() != text:
            return f"{path.relative_to(ROOT)} is out of date; run scripts/declarations.py"
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

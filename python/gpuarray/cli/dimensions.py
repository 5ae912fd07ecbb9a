"""Whether a kernel's body asks for a thread's place in a second or third dimension."""

import re
from collections.abc import Iterable, Iterator

from .._kernels.source_files import files_of

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_FURTHER_INDEX = re.compile(
    r"\b(?:(?:thread|block)Idx\s*\.\s*[yz]|[LG]ID_[12])\b"
    r"|\b(?:ga_global|get_global|get_local|get_group)_id\s*\(\s*[12]\s*\)"
)


def _bodies(code: str, name: str) -> Iterator[str]:
    for head in re.finditer(rf"\b{re.escape(name)}\s*\([^{{}};]*\)\s*\{{", code):
        end, depth = head.end(), 1
        while depth and end < len(code):
            depth += (code[end] == "{") - (code[end] == "}")
            end += 1
        yield code[head.end() : end]


def further_index(path: str, include_dirs: Iterable[str], kernel: str) -> str | None:
    """The first, such as "blockIdx.y". Helpers are left out, as they may serve any shape."""
    code = _COMMENT.sub("", "\n".join(filter(None, files_of(path, include_dirs).values())))
    name = kernel.partition("<")[0].rpartition("::")[2]
    found = _FURTHER_INDEX.search("".join(_bodies(code, name)))
    return found[0] if found else None

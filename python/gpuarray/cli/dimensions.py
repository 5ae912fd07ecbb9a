"""Whether a kernel's text asks for a thread's place in a second or third dimension."""

import re
from collections.abc import Iterable

from .._source_files import files_of

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_KERNEL_HEAD = re.compile(r"\b(?:__global__|(?:__)?kernel|KERNEL)\s[^{};#]*\)\s*\{")
_FURTHER_INDEX = re.compile(
    r"\b(?:(?:thread|block)Idx\s*\.\s*[yz]|[LG]ID_[12])\b"
    r"|\b(?:ga_global|get_global|get_local|get_group)_id\s*\(\s*[12]\s*\)"
)


def _without_other_kernels(code: str, name: str) -> str:
    kept, start = [], 0
    for head in _KERNEL_HEAD.finditer(code):
        if head.start() < start or re.search(rf"\b{re.escape(name)}\s*\(", head[0]):
            continue
        kept.append(code[start : head.start()])
        start, depth = head.end(), 1
        while depth and start < len(code):
            depth += (code[start] == "{") - (code[start] == "}")
            start += 1
    return "".join([*kept, code[start:]])


def further_index(path: str, include_dirs: Iterable[str], kernel: str) -> str | None:
    """The first, such as "blockIdx.y". Any function or macro of the source counts as in use."""
    name = kernel.partition("<")[0].rpartition("::")[2]
    for code in filter(None, files_of(path, include_dirs).values()):
        if found := _FURTHER_INDEX.search(_without_other_kernels(_COMMENT.sub("", code), name)):
            return found[0]
    return None

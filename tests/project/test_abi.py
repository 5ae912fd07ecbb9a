"""The sizes, offsets and constants of the public headers stay as abi.txt has them.

After adding to the headers, run this file with --extend. It adds the new facts, lets a struct that
begins with its own size grow, and changes nothing else.
"""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from tree import CC, HEADERS, INCLUDE_FLAGS, run, without_comments

FROZEN = Path(__file__).with_name("abi.txt")
STRUCT = re.compile(r"\b(typedef\s+)?(struct\s*\w*)\s*\{([^{}]*)\}\s*(\w*)\s*;")
NUMBER_MACRO = re.compile(r"^#define +(\w+) +(?:\\\n *)?[(~-]*(?:\d|GA_|sizeof)", re.MULTILINE)


def members(body):
    for declaration in body.split(";")[:-1]:
        function = re.search(r"\(\s*\*\s*(\w+)\s*\)", declaration)
        if function:
            yield function[1]
        else:
            yield from re.findall(r"(\w+)\s*(?:\[[^]]*\]\s*)*(?:,|$)", declaration)


def expressions(text):
    """A C expression for each fact that a header declares."""
    yield from NUMBER_MACRO.findall(text)
    for body in re.findall(r"\benum\s*\w*\s*\{([^}]*)\}", text):
        yield from re.findall(r"(?:^|,)\s*(\w+)", body)
    structs = STRUCT.findall(text)
    assert len(structs) == len(re.findall(r"\b(?:struct|union)\s*\w*\s*\{", text)), "not understood"
    for typedef, tag, body, alias in structs:
        name = alias if typedef else tag.strip()
        yield f"sizeof({name})"
        for member in members(body):
            yield f"offsetof({name}, {member})"
            yield f"member_size({name}, {member})"


def parse(text):
    return {fact: int(value) for fact, value in re.findall(r"(.+) = (\S+)", text)}


def facts_of(facts, headers, flags):
    source = "#include <stdio.h>\n#define member_size(type, member) sizeof(((type *)0)->member)\n"
    source += "".join(f"#include <gpuarray/{header.name}>\n" for header in headers)
    source += "int main(void) {\n"
    for fact in facts:
        source += f'printf("{fact} = %lld\\n", (long long)({fact}));\n'
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "facts")
        run(CC, *flags, "-xc", "-", "-o", program, input=source + "}\n")
        return parse(run(program))


def current_facts():
    facts = [fact for header in HEADERS for fact in expressions(without_comments(header))]
    return facts_of(facts, HEADERS, INCLUDE_FLAGS)


def extend():
    frozen, current = parse(FROZEN.read_text()), current_facts()
    for fact, value in current.items():
        struct = re.fullmatch(r"sizeof\((.+)\)", fact)
        grows = struct and current.get(f"offsetof({struct[1]}, struct_size)") == 0
        if fact not in frozen or (grows and value > frozen[fact]):
            frozen[fact] = value
    order = {**current, **frozen}
    FROZEN.write_text("".join(f"{fact} = {value}\n" for fact, value in order.items()))


class FrozenAbi(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.frozen, cls.current = parse(FROZEN.read_text()), current_facts()

    def test_no_fact_has_changed_or_gone(self):
        self.assertTrue(self.frozen)
        changes = [
            f"{fact} was {value} and is {self.current.get(fact, 'gone')}"
            for fact, value in self.frozen.items()
            if self.current.get(fact) != value
        ]
        self.assertEqual(changes, [])

    def test_every_fact_is_frozen(self):
        new = [fact for fact in self.current if fact not in self.frozen]
        self.assertEqual(new, [], "run: python3 tests/project/test_abi.py --extend")


if __name__ == "__main__":
    if sys.argv[1:] == ["--extend"]:
        extend()
    else:
        unittest.main()

"""Seeded random CUDA kernels, whose results C++ defines to the last bit.

`python random_kernels.py FIRST COUNT DEVICE DEVICE [OPTION...]` compares many on two devices.
"""

import random
import sys

import numpy as np

import gpuarray as ga

BLOCK, GRID, WORDS = 64, 2, 256
THREADS = BLOCK * GRID
INTEGERS = {
    "bool": 1,
    "signed char": 8,
    "unsigned char": 8,
    "short": 16,
    "unsigned short": 16,
    "int": 32,
    "unsigned": 32,
    "long long": 64,
    "unsigned long long": 64,
}
TYPES = [*INTEGERS, "int", "unsigned", "float", "float", "double"]
REALS = ["0.0", "-0.0", "1.0", "0.1", "-2.5", "1e-3", "3e38", "1e-40", "16777217.0", "7.0"]

PRELUDE = """
typedef unsigned long long u64;
struct Bits { unsigned a : 3; int b : 11; unsigned c : 9; };
struct __attribute__((packed)) Tight { char a; int b; short c; };
struct Mixed { char a; double b; short c[3]; bool d; };
struct Odd { unsigned char bytes[3]; };
union Pun { float f; unsigned u; unsigned short halves[2]; signed char bytes[4]; };
struct Pair { int a; long long b; };
__constant__ int steps[5] = {3, -1, 4, -1, 5};
__device__ Pair split(u64 x) { return x & 1 ? Pair{(int)x, 3} : Pair{5, (long long)(x >> 3)}; }
__device__ u64 bits(float x) { return x != x ? 1 : __float_as_uint(x); }
__device__ u64 bits(double x) { return x != x ? 1 : __double_as_longlong(x); }
template <class T> __device__ u64 bits(T x) { return x; }
template <class T> __device__ T small(T x) { return x > -100 && x < 100 ? x : 0; }
template <class T> __device__ T unsigned_zero(T x) { return x == 0 ? 0 : x; }
template <class T> __device__ void swap(T &a, T &b) { T c = a; a = b; b = c; }
"""


class Writer:
    """One kernel. `together` tells whether the block's remaining threads all come to a place."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.variables = [(self.pick(TYPES), f"v{i}") for i in range(7)]
        self.returns_early = self.random.random() < 0.4
        self.counters, self.serial, self.labels = [], 0, []

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def word(self, depth=1):
        return self.value("unsigned", depth)

    def converted(self, text, source, wanted):
        if source not in INTEGERS and wanted in INTEGERS and wanted != "bool":
            text = f"(int)small({text})"
        return f"({wanted})({text})"

    def leaf(self, kind):
        roll = self.random.random()
        if roll < 0.6:
            source, name = self.pick(self.variables)
            return self.converted(name, source, kind)
        if roll < 0.7:
            return f"({kind})({self.pick(['t', 'n', 'given.b', 'given.c[1]', *self.counters])})"
        if kind not in INTEGERS:
            return f"({kind}){self.pick(REALS)}"
        width = self.pick([1, 3, 8, 16, 32, 64])
        number = self.pick([self.random.getrandbits(width), 2 ** (width - 1), 2**width - 1])
        return f"({kind}){number}ull"

    def integer(self, kind, depth):
        wide = "u64" if INTEGERS[kind] == 64 else "unsigned"
        a, b = (self.value(kind, depth - 1) for _ in "ab")
        count = f"({self.word(depth - 1)} % {max(INTEGERS[kind], 32)})"
        return self.pick(
            [
                f"({wide}){a} {self.pick('+-*')} ({wide}){b}",
                f"{a} {self.pick('&|^')} {b}",
                f"(int)(short){a} {self.pick('+-*')} (int)(signed char){b}",
                f"({b} != 0 && {b} != -1 ? {a} {self.pick('/%')} {b} : {a})",
                f"{a} {self.pick('/%')} {self.pick([3, 7, 16, 100])}",
                f"({wide}){a} << {count}",
                f"{a} >> {count}",
                f"{a} >> {self.random.randrange(INTEGERS[kind])}",
                f"~(+{a})",
                f"{self.pick(['min', 'max'])}(+{a}, +{b})",
                f"{self.pick(['__popc', '__clz', '__ffs', '__brev', '__popcll', '__clzll'])}({a})",
                f"{self.pick(['__umulhi', '__mulhi', '__umul64hi', '__mul24'])}({a}, {b})",
                f"abs((int)(short){a})",
                f"split({a}).{self.pick('ab')}",
                f"steps[{self.word(0)} % 5]",
                f"own[{self.word(0)} % 6]",
                f"given.c[{self.word(0)} % 3]",
                f"((const {self.pick(list(INTEGERS)[1:])} *)in)[{self.word(0)} % {WORDS // 2}]",
                f"((const Tight *)in)[{self.word(0)} % 100].{self.pick('abc')}",
                f"fields.{self.pick('abc')}",
                f"pun.{self.pick(['u', 'halves[1]', f'bytes[{self.word(0)} % 4]'])}",
                f"bits({self.value(self.pick(['float', 'double']), depth - 1)})",
            ]
        )

    def real(self, kind, depth):
        a, b, c = (self.value(kind, depth - 1) for _ in "abc")
        return self.pick(
            [
                f"{a} {self.pick('+-*/')} {b}",
                f"{a} {self.pick('+-*/')} {b}",
                f"{a} * {b} {self.pick('+-')} {c}",
                f"-{a}",
                f"{self.pick(['sqrt', 'fabs', 'floor', 'ceil', 'trunc', 'rint', 'round'])}({a})",
                f"unsigned_zero({self.pick(['fmin', 'fmax'])}({a}, {b}))",
                f"fma({a}, {b}, {c})",
                f"((const float *)in)[{self.word(0)} % {WORDS}]",
            ]
        )

    def value(self, kind, depth):
        roll = self.random.random()
        if depth <= 0 or roll < 0.1:
            return self.leaf(kind)
        if roll < 0.25:
            source = self.pick(TYPES)
            return self.converted(self.value(source, depth - 1), source, kind)
        if roll < 0.35:
            a, b = (self.value(kind, depth - 1) for _ in "ab")
            return f"({self.condition(depth - 1)} ? {a} : {b})"
        if kind == "bool":
            return self.condition(depth - 1)
        return f"({kind})({(self.integer if kind in INTEGERS else self.real)(kind, depth)})"

    def condition(self, depth=1):
        roll = self.random.random()
        if depth > 0 and roll < 0.3:
            a, b = (self.condition(depth - 1) for _ in "ab")
            return f"{self.pick(['', '!'])}({a} {self.pick(['&&', '||', '!='])} {b})"
        if roll < 0.5:
            return f"((h >> {self.random.randrange(20, 60)}) % 3 == 0)"
        kind = self.pick(TYPES)
        order = self.pick(["<", "<=", ">", ">=", "==", "!="])
        return (
            f"{self.pick(['', '!'])}({self.value(kind, depth)} {order} {self.value(kind, depth)})"
        )

    def simple(self):
        kind, name = self.pick(self.variables)
        twin = self.pick([other for same, other in self.variables if same == kind])
        at, narrow = f"{self.word(0)} % 6", self.pick(["unsigned char", "short", "unsigned"])
        assignment = f"{name} = {self.value(kind, 3)}; h = h * 31 + bits({name});"
        return self.pick(
            [
                *[assignment] * 8,
                f"swap({name}, {twin});",
                f"own[{at}] = {self.word(2)};",
                f"(({narrow} *)own)[{at}] ^= {self.word(1)};",
                f"{{ unsigned *p = {self.condition(0)} ? own : spare; p[{at}] += *spare; }}",
                f"{{ unsigned *ways[2] = {{mine, mine + 2}}; h += ++*ways[{self.word(0)} % 2]; }}",
                f"for (unsigned *p = own; p < own + {at}; ++p) h = h * 3 + *p;",
                f"{{ unsigned *p = {self.condition(0)} ? own : mine; h += p[{at} % 4]++; }}",
                f"if (auto *p = {self.condition(0)} ? nullptr : spare + 1) h += p[-1] += 3;",
                "memcpy(spare, own + 1, 14);",
                f"memset(spare, {self.word(0)} & 255, {at});",
                f"fields.{self.pick('abc')} = {self.word(1)};",
                f"pun.bytes[{self.word(0)} % 4] = {self.word(1)};",
                f"h += bits(pun.f); pun.u = {self.word(1)};",
                f"mine[{self.word(0)} % 4] += {self.word(2)};",
                f"(({narrow} *)mine)[{self.word(0)} % 4] -= {self.word(1)};",
                f"((Odd *)mine)[{self.word(0)} % 5] = ((const Odd *)in)[{self.word(0)} % 99];",
                f"((Tight *)mine)[1].b = {self.word(1)};",
                f"{{ uint4 q = ((const uint4 *)in)[{self.word(0)} % 64]; swap(q.x, q.w); "
                "q.y += *mine; *(uint4 *)mine = q; }",
                f"atomicAdd(totals, {self.word(1)});",
                f"atomicMax((int *)totals + 1, {self.value('int', 1)});",
                f"atomicMin(totals + 2, {self.word(1)});",
                f"atomicXor((u64 *)totals + 2, h * {self.word(1)});",
            ]
        )

    def cooperative(self):
        _, name = self.pick(self.variables)
        choices = [
            f"row[t] = {self.word(2)}; __syncthreads(); "
            f"h += row[{self.word(1)} % {BLOCK}]; __syncthreads();",
            f"h += __syncthreads_{self.pick(['count', 'or', 'and'])}({self.condition()}) != 0;",
            f"atomicAdd(row + {self.word(0)} % {BLOCK}, 3u); __syncthreads(); "
            "h += row[t]; __syncthreads();".replace("atomicAdd", "__syncthreads(); atomicAdd"),
            self.among_some_lanes(),
        ]
        if not self.returns_early:
            shuffle = self.pick(["", "_up", "_down", "_xor"])
            lanes = f"{self.random.randrange(8)}, {self.pick([8, 32])}"
            choices += [
                f"h += bits(__shfl{shuffle}_sync(~0u, +{name}, {lanes}));",
                f"h += __{self.pick(['ballot', 'any', 'all'])}_sync(~0u, {self.condition()});",
            ]
        return self.pick(choices)

    def among_some_lanes(self):
        """Lanes part into groups, each of which makes its own number of calls with its own mask."""
        _, name = self.pick(self.variables)
        side, rounds = self.condition(0), f"side + t / 32 * {self.random.randrange(3)}"
        lane = self.pick(["31 - __clz(mask)", "__ffs(mask) - 1"])
        call = self.pick(
            [
                f"bits(__shfl_sync(mask, +{name}, {lane}))",
                f"__{self.pick(['ballot', 'any', 'all'])}_sync(mask, {self.condition()})",
            ]
        )
        return (
            f"{{ const bool side = {side}; const unsigned mask = "
            "__ballot_sync(~0u, side) ^ __ballot_sync(~0u, 1) * !side; "
            f"for (int k = 0; k < {rounds}; ++k) h = h * 5 + {call}; }}"
        )

    def loop(self, depth, together):
        counter = self.fresh("i")
        together &= self.random.random() < 0.6
        end = self.pick(["n", "3"]) if together else f"(int)({self.word(1)} % 4)"
        self.counters.append(counter)
        # Threads that wait for each other must not skip the wait.
        labels, self.labels = self.labels, [] if together else self.labels
        body = self.block(depth - 1, together, in_loop=not together)
        self.labels = labels
        self.counters.pop()
        if self.random.random() < 0.3:
            return f"{{ int {counter} = 0; do {body} while (++{counter} < {end}); }}"
        return f"for (int {counter} = 0; {counter} < {end}; ++{counter}) {body}"

    def switch(self, depth, in_loop):
        cases = ""
        for label in self.random.sample(["case 0", "case 1", "case 2", "case 4", "default"], 4):
            cases += f"{label}: {self.block(depth - 1, False, in_loop)} {self.pick(['', 'break;'])}"
        return f"switch ({self.word(1)} % 6) {{ {cases} }}"

    def jumps(self, depth, in_loop):
        label = self.fresh("label")
        if self.returns_early and self.random.random() < 0.5:
            # A loop with two ways in.
            return (
                f"{{ int left = 3; if ({self.condition()}) goto {label}; do {{ {self.simple()} "
                f"{label}: {self.simple()} }} while (--left); }}"
            )
        self.labels.append(label)
        body = self.block(depth - 1, False, in_loop)
        self.labels.pop()
        return f"{body} {label}:;"

    def statement(self, depth, together, in_loop):
        roll = self.random.random()
        exits = [f"goto {label};" for label in self.labels if not together]
        exits += ["break;", "continue;"] * (in_loop and not together)
        exits += ["{ out[thread] = h; return; }"] * (self.returns_early and roll < 0.04)
        if roll < 0.15 and exits:
            return f"if ({self.condition()}) {{ {self.simple()} {self.pick(exits)} }}"
        if roll < 0.3 and together:
            return self.cooperative()
        if roll < 0.55 or depth == 0:
            return self.simple()
        if roll < 0.72:
            together &= self.random.random() < 0.4
            test = self.pick(["n > 2", "blockIdx.x == 1"]) if together else self.condition()
            yes, no = (self.block(depth - 1, together, in_loop) for _ in "ab")
            return f"if ({test}) {yes}" + self.pick(["", f" else {no}"])
        if roll < 0.9:
            return self.loop(depth, together)
        return (
            self.switch(depth - (depth > 1), in_loop) if roll < 0.94 else self.jumps(depth, in_loop)
        )

    def block(self, depth, together, in_loop=False, count=None):
        count = count or self.random.randint(1, 3)
        lines = [self.statement(depth, together, in_loop) for _ in range(count)]
        return "{\n" + "\n".join(lines) + "\n}"

    def kernel(self, name):
        start = "".join(
            f"{kind} {variable} = ({kind})((int)in[thread + {i}] >> {self.pick([0, 8, 26])});\n"
            for i, (kind, variable) in enumerate(self.variables)
        )
        end = "".join(f"h = h * 31 + bits({variable});\n" for _, variable in self.variables)
        return f"""
__global__ void {name}(const unsigned *in, u64 *out, unsigned *cells, unsigned *totals, int n,
                       Mixed given) {{
__shared__ unsigned row[{BLOCK}];
const int t = threadIdx.x, thread = blockIdx.x * blockDim.x + t;
unsigned own[6] = {{1, 2, 3, in[t], 5, 6}}, spare[6] = {{}}, *mine = cells + 4 * thread;
Bits fields = {{1, -2, 3}};
Pun pun = {{1.5f}};
u64 h = in[thread] * 0x9e3779b97f4a7c15ull;
row[t] = t;
{start}{self.block(3, True, count=7)}
{end}for (int i = 0; i < 6; ++i) h = h * 31 + own[i] + spare[i];
out[thread] = h + fields.a + fields.b + fields.c + pun.u;
}}
"""


def source(seeds):
    return PRELUDE + "".join(Writer(seed).kernel(f"random_{seed}") for seed in seeds)


def results(program, seed):
    mixed = np.dtype([("a", "i1"), ("b", "f8"), ("c", "i2", 3), ("d", "?")], align=True)
    given = np.array((1, 2.0, (-3, 4, 500), True), mixed)[()]
    numbers = np.random.default_rng(seed).integers(0, 2**32, WORDS, "uint32")
    written = np.zeros(THREADS, "uint64"), np.zeros(4 * THREADS, "uint32"), np.ones(6, "uint32")
    program[f"random_{seed}"](numbers, *written, 3, given, grid=GRID, block=BLOCK)
    return [array.tolist() for array in written]


def differing(seeds, *contexts, options=()):
    """The seeds whose kernels give other results on one device than on the other."""
    one, other = (ga.Program(source(seeds), options, context=context) for context in contexts)
    return [seed for seed in seeds if results(one, seed) != results(other, seed)]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    wrong = []
    for start in range(first, first + count, 5):
        wrong += differing(range(start, start + 5), *sys.argv[3:5], options=sys.argv[5:])
    print(f"{len(wrong)} of {count} differ: {wrong}")
    sys.exit(bool(wrong))

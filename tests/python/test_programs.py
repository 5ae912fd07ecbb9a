import asyncio
import concurrent.futures
import subprocess

import numpy as np
import pytest

import gpuarray as ga

PUT = '#include "cluda.h"\nKERNEL void put(GLOBAL_MEM int *out) {\n  *out = VALUE;\n}\n'


def value_from(program):
    out = np.zeros(1, "int32")
    program["put"](out, grid=1, block=1)
    return out[0]


def test_macros_come_from_options_defines_and_headers(context):
    for source, build in (
        (PUT, {"options": ["-DVALUE=7"]}),
        ("\ufeff// café\r\n" + PUT.replace("\n", "\r\n").strip(), {"options": ["-DVALUE=7"]}),
        (PUT.encode(), {"defines": {"VALUE": 7}}),
        ('#include "value.h"\n' + PUT, {"headers": {"value.h": "#define VALUE 7"}}),
    ):
        assert value_from(ga.Program(source, context=context, **build)) == 7


def test_a_file_as_windows_saves_it(context, tmp_path):
    folder = tmp_path / "mes noyaux é"
    folder.mkdir()
    (folder / "value.h").write_text("// café\n#define VALUE 5\n", "cp1252", newline="\r\n")
    (folder / "put.cu").write_text('#include "value.h"\n' + PUT, "utf-8-sig", newline="\r\n")
    assert value_from(ga.Program.from_file(folder / "put.cu", context=context)) == 5


@pytest.mark.parametrize("from_file", [False, True])
def test_a_compile_error_shows_the_line(context, tmp_path, from_file):
    path = tmp_path / "é put.cu"
    path.write_text(PUT)
    if from_file:
        program = ga.Program.from_file(path, context=context)
    else:
        program = ga.Program(PUT, context=context)
    with pytest.raises(ga.CompileError) as caught:
        program["put"]
    assert caught.value.log.count("*out = VALUE;") == 1
    assert (str(path) in caught.value.log) == from_file
    assert program.log == str(caught.value)


def test_mistakes_in_making_a_program(context, program, tmp_path):
    with pytest.raises(ValueError, match="axpy"):
        program["axpie"]
    with pytest.raises(FileNotFoundError):
        ga.Program.from_file(tmp_path / "missing.cu", context=context)
    with pytest.raises(TypeError, match="list of strings"):
        ga.Program(PUT, options="-DVALUE=1", context=context)
    with pytest.raises(TypeError, match="from_file"):
        ga.Program(tmp_path, context=context)
    with pytest.raises(ValueError, match="UTF-16"):
        ga.Kernel(PUT.encode("utf-16"), "put", context=context)
    with pytest.raises(ValueError, match="UTF-16"):
        ga.Program(PUT, headers={"wide.h": PUT.encode("utf-16")}, context=context)


def test_a_program_lists_its_kernels(program):
    assert "axpy" in program and list(program) == sorted(program)
    assert str(program.signatures["axpy"]) == str(program["axpy"].signature)


def test_builds_are_futures(context):
    good = ga.Program(PUT, defines={"VALUE": 11}, context=context)
    bad = ga.Program(PUT + "// no macro", context=context)
    futures = [good.future(), bad.future()]
    assert not concurrent.futures.wait(futures, timeout=60).not_done
    assert value_from(futures[0].result()) == 11
    assert isinstance(futures[1].exception(), ga.CompileError)

    async def build():
        return await ga.Program(PUT, defines={"VALUE": 12}, context=context)

    assert value_from(asyncio.run(build())) == 12


def test_a_saved_program_loads(context, tmp_path):
    ga.Program(PUT, ["-DVALUE=7"], context=context).save(tmp_path / "put.bin")
    loaded = ga.Program.load(tmp_path / "put.bin", context=context, own_stream=True)
    assert value_from(loaded) == 7
    assert loaded.stream.native != ga.Stream.default(context).native
    assert loaded.add_stream().native != loaded.stream.native and loaded.stream_count == 2


def test_a_second_build_is_a_cache_hit(context):
    ga.Program(PUT, ["-DVALUE=13"], context=context).wait()
    before = ga.cache_info()
    ga.Program(PUT, ["-DVALUE=13"], context=context).wait()
    after = ga.cache_info()
    assert after.compiles == before.compiles
    assert after.memory_hits + after.disk_hits == before.memory_hits + before.disk_hits + 1


def test_cuda_compiles_with_no_gpu():
    source = "template <class T> __global__ void scale(T by, T *data) { *data *= by; }"
    program = ga.Program(source, target="sm_80", instances=["scale<double>"])
    signature = program.signatures["scale<double>"]
    assert [parameter.dtype for parameter in signature.parameters] == ["f8", "f8"]
    assert signature.attributes["registers"] > 0
    with pytest.raises(ValueError, match="not run"):
        program["scale<double>"]


def test_templates_and_variables(cuda_language):
    source = "template <class T> __global__ void scale(T by, T *data) { *data *= by; }"
    data = np.full(1, 3, "int16")
    ga.Kernel(source, "scale<short>", context=cuda_language)(5, data, grid=1, block=1)
    assert data[0] == 15
    program = ga.Program(
        "__constant__ int table[2];\n" + PUT, ["-DVALUE=table[1]"], context=cuda_language
    )
    program.variable("table", "int32")[...] = [4, 9]
    assert value_from(program) == 9


def test_a_kernel_from_nvcc_takes_numpy_scalars(cuda, tmp_path):
    (tmp_path / "put.cu").write_text('extern "C" __global__ void put(long v, long *p) { *p = v; }')
    subprocess.run(["nvcc", "-ptx", "put.cu"], cwd=tmp_path, check=True)
    kernel = ga.Program.load(tmp_path / "put.ptx", context=cuda)["put"]
    out = ga.zeros(1, "int64", context=cuda)
    for value in (1, 2):
        kernel(np.int64(value), out, grid=1, block=1)
        assert out.item() == value
    with pytest.raises(TypeError, match="NumPy scalar"):
        kernel(1, out, grid=1, block=1)

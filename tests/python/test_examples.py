"""The programs of examples/, and those in the manual."""

import pathlib
import re

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

ROOT = pathlib.Path(__file__).parents[2]


@pytest.fixture
def printed(python, device, tmp_path):
    def run(path, *words):
        result = python(ROOT / path, *words, cwd=tmp_path, GPUARRAY_DEVICE=device.id)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_every_example_is_named_by_a_test():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    examples = [path for path in (ROOT / "examples").glob("*.*") if path.suffix != ".txt"]
    # The C examples are named as the programs that they become.
    names = [f'"{path.stem}"' if path.suffix == ".c" else path.name for path in examples]
    assert [name for name in names if name not in tests] == []


def test_axpy_prints_its_result(printed):
    words = printed("examples/axpy.py").strip("[]\n").split()
    assert [float(word) for word in (*words[:3], words[-1])] == [0, 2, 4, 1_999_998]


def test_the_readme_kernel_runs_on_each_device(device, printed, tmp_path, monkeypatch):
    program = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    (tmp_path / "readme.py").write_text(program + "print(y.context.device.id)")
    monkeypatch.setenv("GPUARRAY_DEVICE", device.id)
    assert printed(tmp_path / "readme.py") == f"{np.arange(1e6, dtype='f') * 2}\n{device.id}\n"


def test_sharpen_saves_what_numpy_computes(printed, tmp_path):
    picture = np.random.default_rng(0).integers(80, 180, (37, 53, 3), "uint8")
    Image.fromarray(picture).save(tmp_path / "été 1.png")
    printed("examples/sharpen.py", "été 1.png", "sharp.png")
    padded = np.pad(picture, [(2, 2), (2, 2), (0, 0)], "edge")
    means = sliding_window_view(padded, (5, 5), (0, 1)).mean(axis=(3, 4))
    expected = np.clip(picture + 2 * (picture - means), 0, 255).round()
    assert np.array_equal(Image.open(tmp_path / "sharp.png"), expected)


def test_sharpen_has_a_picture_of_its_own(printed, tmp_path):
    printed("examples/sharpen.py")
    assert Image.open(tmp_path / "sharpened.png").size == (900, 600)


def test_bodies_fall_together_and_keep_their_energy(printed):
    _, kinetic, total = np.loadtxt(printed("examples/nbody.py", 100).splitlines()[1:]).T
    assert np.all(np.diff(kinetic) > 0.001)
    assert np.ptp(total) < 1e-4


def test_kmeans_finds_the_two_blobs(printed):
    centres = re.findall(r"[-+.\de]+", printed("examples/kmeans.py", 4000))
    np.testing.assert_allclose(np.float32(centres), [0, 0, 10, 10], atol=0.1)


def test_swish_agrees_with_pytorch(cuda, printed):
    pytest.importorskip("torch")
    assert "are those of" in printed("examples/torch_swish.py")


@pytest.mark.parametrize(
    "page",
    [
        f"docs/{name}.md"
        for name in [
            "guide",
            "arrays",
            "python",
            "blas",
            "fuse",
            "sorting",
            "random",
            "fft",
            "views",
        ]
    ],
)
def test_the_blocks_of_a_page_make_a_program(printed, tmp_path, page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    if "use the names of [axpy.py]" in (ROOT / page).read_text():
        blocks.insert(0, (ROOT / "examples/axpy.py").read_text())
    (tmp_path / "page.py").write_text("\n".join(blocks))
    printed(tmp_path / "page.py")


def test_links_in_the_manual_lead_to_files():
    broken = [
        f"{page.name}: {link}"
        for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
        for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", page.read_text())
        if not (page.parent / link).exists()
    ]
    assert broken == []

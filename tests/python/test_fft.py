"""Fourier transforms, with NumPy as the oracle."""

import numpy as np
import pytest

import gpuarray as ga


def signal(shape, dtype):
    real, imag = np.random.default_rng(0).normal(size=(2, *shape))
    return (real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_transforms_alike(name, host, context, view=..., **options):
    array = ga.asarray(host, context=context)
    got, wanted = (getattr(np.fft, name)(each[view], **options) for each in (array, host))
    assert isinstance(got, ga.Array) and got.contiguous
    tolerance = 50 * np.finfo(wanted.dtype).eps * np.abs(wanted).max(initial=0)
    np.testing.assert_allclose(got.numpy(), wanted, 0, tolerance, strict=True)
    np.testing.assert_array_equal(array.numpy(), host)


# Each new shape is a build on OpenCL, so the cases share few.
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
@pytest.mark.parametrize("n", [6, 15])
def test_each_kind_cuts_pads_and_scales(context, name, n):
    host = signal((10, 3), "f4" if name in ("rfft", "ihfft") else "c8")
    for norm in ("backward", "ortho", "forward"):
        assert_transforms_alike(name, host, context, n=n, axis=0, norm=norm)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
def test_several_axes(context, name):
    host = signal((4, 3, 1, 2, 4), "f8" if name == "rfftn" else "c16")
    assert_transforms_alike(name, host, context, s=(4, 2, 1, 3, 4), axes=(4, 3, 2, 1, 0))


@pytest.mark.parametrize("shape", [(3, 131), (1, 1 << 16), (0, 4), (5, 1)])
def test_primes_long_rows_and_empty_batches(context, shape):
    assert_transforms_alike("fft", signal(shape, "c8"), context)


def test_a_long_row_of_doubles_fits_the_stack_of_a_cpu_driver(context):
    assert_transforms_alike("fft", signal((3, 70_000), "c16"), context)


def test_a_view_with_an_offset_stays_as_it_was(context):
    assert_transforms_alike("fft", signal((4, 15), "c8"), context, np.s_[1:])


@pytest.mark.parametrize("n", [1, 4, 5])
def test_frequencies_and_shifts(context, n):
    for name in ("fftfreq", "rfftfreq"):
        got = getattr(ga.fft, name)(n, 0.5, device=context)
        np.testing.assert_array_equal(got.numpy(), getattr(np.fft, name)(n, 0.5))
    for name in ("fftshift", "ifftshift"):
        assert_transforms_alike(name, signal((n, 3), "f4"), context)


def test_mistakes_name_their_cause(context):
    array = ga.zeros((2, 4), "c8", context=context)
    for call, kind, cause in [
        (lambda: ga.fft.rfft(array), TypeError, "real transform takes no complex64"),
        (lambda: ga.fft.fft(array, 0), ValueError, "at least one value"),
        (lambda: ga.fft.fft(array, norm="unit"), ValueError, "norm"),
        (lambda: ga.fft.fft(array, norm=""), ValueError, "norm"),
        (lambda: ga.fft.fftfreq(-2, device=context), ValueError, "n must be from 0"),
        (lambda: ga.fft.rfftfreq(0, device=context), ValueError, "no frequencies"),
        (lambda: ga.fft.fftn(array, (2,), (0, 1)), ValueError, "1 sizes for 2 axes"),
    ]:
        with pytest.raises(kind, match=cause):
            call()


@pytest.fixture
def quick_plans(context):
    if context.device.backend == "opencl":
        pytest.skip("each shape is a build of seconds")
    return context


def test_random_shapes_axes_and_layouts(quick_plans):
    rng = np.random.default_rng(0)
    for name in ["fftn", "ifftn", "rfftn", "irfftn"] * 12:
        shape = rng.choice([1, 2, 3, 4, 7, 18], rng.integers(1, 5))
        axes = rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist()
        sizes = [rng.choice([shape[axis], rng.integers(1, 21)]) for axis in axes]
        host = signal(shape + 1, "f4" if name == "rfftn" else "c8")
        view = tuple(rng.choice([np.s_[:], np.s_[1:], np.s_[::-1]], len(shape)))
        assert_transforms_alike(name, host, quick_plans, view, s=sizes, axes=axes)


@pytest.mark.parametrize("shape", [(1 << 17,), (3, 4098), (130, 257), (64, 1024), (9, 32, 64)])
@pytest.mark.parametrize("precision", ["f4", "f8"])
def test_large_real_transforms_of_spectra_that_are_not_hermitian(quick_plans, shape, precision):
    assert_transforms_alike("rfftn", signal(shape, precision), quick_plans)
    spectrum = signal((*shape[:-1], shape[-1] // 2 + 1), np.result_type(precision, "c8"))
    assert_transforms_alike("irfftn", spectrum, quick_plans, s=shape, axes=range(len(shape)))


def test_real_numbers_need_not_be_aligned_as_complex_ones(context):
    assert_transforms_alike("rfft", signal((4, 15), "f4"), context, np.s_[1:])


def test_a_fused_function_may_transform_and_a_graph_may_not(context):
    host = signal((3, 15), "f4")
    array = ga.asarray(host, context=context)
    filtered = ga.fuse(lambda a: ga.fft.irfft(ga.fft.rfft(a + 1) * 2, 15) - 2)
    for _ in range(3):
        np.testing.assert_allclose(filtered(array).numpy(), 2 * host, atol=1e-5)
    with pytest.raises(ga.DeviceError, match="Fourier transform"), ga.Graph(context=context):
        ga.fft.fft(array)

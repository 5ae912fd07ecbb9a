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
        (lambda: ga.fft.fftn(array, (2,), (0, 1)), ValueError, "1 sizes for 2 axes"),
    ]:
        with pytest.raises(kind, match=cause):
            call()

import concurrent.futures

import numpy as np
import pytest

import gpuarray as ga


def test_a_device_describes_itself(device):
    facts = dict(device.properties)
    assert facts["id"] == device.id and device.id in repr(device)
    assert facts["max_threads_per_block"] >= 1 and facts["global_memory"] > 1 << 20
    assert device.kind in ("gpu", "cpu", "other")
    assert ("compute_capability_major" in facts) or device.backend != "cuda"
    assert "no_such_property" not in device.properties
    assert ga.backends()[device.backend] is None
    assert ga.find_device(device.id) is device


def test_bad_device_names_are_refused():
    with pytest.raises(ValueError, match="abacus"):
        ga.Context("abacus0")
    with pytest.raises(ga.DeviceError):
        ga.Context("opencl99:99")
    with pytest.raises(ValueError, match="NUL"):
        ga.Context("opencl0:0\0")
    with pytest.raises(TypeError, match="context"):
        ga.empty(1, context=0)


def test_a_device_is_chosen_by_its_properties(device):
    assert ga.choose_device(kind=device.kind).kind == device.kind
    with pytest.raises(ValueError, match="colour"):
        ga.choose_device(colour=3)
    with pytest.raises(ga.UnavailableError, match="global_memory is"):
        ga.choose_device(global_memory=1 << 60)


def test_each_thread_has_its_own_current_device(device):
    def allocate():
        ga.set_device(device.id)
        return ga.empty(1).context

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        assert pool.submit(allocate).result() is ga.default_context(device)


def test_the_order_of_devices_sets_the_default(device):
    ga.set_device_order([device])
    try:
        assert ga.find_device() is device
    finally:
        ga.set_device_order([])


def test_a_devices_name_stands_for_its_default_context(context):
    assert ga.empty(1, context=context.device.id).context is context
    assert ga.Context(context.device.id) is not context


def test_the_pool_counts_and_can_be_cleared(device):
    context = ga.Context(device)
    for _ in range(3):
        ga.empty(1 << 16, "uint8", context=context)
    info = context.pool_info()
    assert (info.misses, info.hits, info.used_bytes) == (1, 2, 0) and info.idle_bytes >= 1 << 16
    context.clear_pool()
    assert context.pool_info().idle_bytes == 0


def test_settings_are_read_back(device):
    settings = ga.Context(device).settings
    settings["pool_limit"] = 1 << 20
    assert dict(settings)["pool_limit"] == 1 << 20
    with pytest.raises(ValueError, match="pool_limit"):
        settings["pool_limit"] = -1
    with pytest.raises(ValueError, match="stack_size"):
        settings["stack"] = 1


def test_flags_and_hints_on_cuda(cuda, axpy):
    flags = cuda.device.flags
    cuda.device.flags = flags._replace(wait="yield")
    assert cuda.device.flags.wait == "yield"
    cuda.device.flags = flags
    kernel = ga.Kernel(axpy.program, "axpy")
    kernel.settings["cache_preference"] = "l1"
    assert kernel.settings["cache_preference"] == "l1"
    assert axpy.settings["cache_preference"] == "none"


def test_a_full_device_is_a_memory_error(context):
    for size in (context.device.properties["global_memory"] * 4, 1 << 63):
        with pytest.raises(MemoryError):
            ga.empty(size, "uint8", context=context)
    assert ga.zeros(4, context=context).numpy().tolist() == [0] * 4


def test_synchronize_waits_for_every_stream(context, slow_fill):
    array = ga.asarray(np.zeros(4, "float32"), context=context)
    for waiter in (context, context.device):
        event = slow_fill(array, 1, 0.05, stream=ga.Stream(context=context))
        waiter.synchronize()
        assert event.done()

import json

import numpy as np
import pytest

import gpuarray as ga


@pytest.fixture
def arrays(context):
    return [ga.asarray(np.full(4, value, "float32"), context=context) for value in (1, 0, 0)]


def test_a_graph_runs_only_when_launched(context, axpy, arrays):
    x, y, z = arrays
    bound = axpy.bind(4, 10, x, y, n=4)
    with ga.Graph(context=context) as graph:
        ga.memset_async(y, 0)
        axpy(4, 2, x, y, n=4)
        bound()
        ga.copy_async(z, y)
    assert len(graph) == 4 and not z.numpy().any()
    graph.launch()
    graph.launch(stream=ga.Stream(context=context))
    assert z.numpy().tolist() == [12] * 4


def test_arguments_change_between_replays(context, axpy, arrays):
    x, y, z = arrays
    with ga.Graph(context=context) as graph:
        axpy(4, 2, x, y, n=4)
    graph.set_argument(0, "a", 5)
    graph.launch()
    graph.replace(y, z)
    graph.set_argument(0, 2, y)
    graph.launch()
    assert (y[0].item(), z[0].item()) == (5, 25)
    with pytest.raises(TypeError, match=r"\(x\).*float64"):
        graph.set_argument(0, "x", ga.zeros(4, context=context))
    with pytest.raises(ValueError, match="'b'"):
        graph.set_argument(0, "b", 1)
    with pytest.raises(ValueError, match="shape"):
        graph.replace(x, y[:2])
    with pytest.raises(ValueError, match="whole arrays"):
        graph.replace(x[:2], z[:2])


def test_a_failed_recording_leaves_the_context_usable(context, axpy, arrays):
    x, y, _ = arrays
    with (
        pytest.raises(ga.DeviceError, match=r"the host.*recorded"),
        ga.Graph(context=context) as graph,
    ):
        x.numpy()
    axpy(4, 2, x, y, n=4)
    assert y.numpy().tolist() == [2] * 4
    with pytest.raises(ValueError, match="no recording"):
        graph.launch()


def test_a_trace_names_the_launch(axpy, arrays, tmp_path):
    with ga.trace(tmp_path / "trace é.json"):
        axpy(4, 2, *arrays[:2], n=4)
    found = json.loads((tmp_path / "trace é.json").read_text())
    events = found["traceEvents"] if isinstance(found, dict) else found
    assert "axpy" in [event["name"] for event in events]

"""Libraries that are written for the array API take our arrays, and give ours back."""

import pytest

import gpuarray as ga

PROGRAM = """
import array_api_compat, numpy as np, scipy.fft, scipy.special, scipy.stats, sklearn
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import StandardScaler
import gpuarray as ga

sklearn.set_config(array_api_dispatch=True)
host = np.random.default_rng(0).normal(size=(20, 3)).astype("float32")
a = ga.asarray(host)
assert array_api_compat.array_namespace(a) is ga and array_api_compat.device(a) is a.context
for function in (
    lambda x: scipy.special.softmax(x, axis=1),
    scipy.stats.zscore,
    scipy.fft.rfft,
    StandardScaler().fit_transform,
):
    result = function(a)
    assert isinstance(result, ga.Array), function
    np.testing.assert_allclose(result.numpy(), function(host), atol=1e-5)
assert np.isclose(mean_squared_error(a, 2 * a), mean_squared_error(host, 2 * host))
"""


def test_scipy_and_scikit_learn(python):
    if not ga.find_device().properties["double_precision"]:
        pytest.skip("scikit-learn adds up in float64")
    # SciPy reads this variable when it is imported.
    result = python("-c", PROGRAM, SCIPY_ARRAY_API=1)
    assert result.returncode == 0, result.stderr

import pathlib

import pytest

SKIPPED = "import pytest\ndef test_skipped(): pytest.skip('a reason')\n"


@pytest.mark.parametrize(("tests", "status"), [(SKIPPED, 5), (SKIPPED + "def test_ok(): pass", 0)])
def test_run_fails_if_every_test_is_skipped(python, tmp_path, tests, status):
    (tmp_path / "test_some.py").write_text(tests)
    run = python("-m", "pytest", "-p", "conftest", tmp_path, cwd=pathlib.Path(__file__).parent)
    assert run.returncode == status

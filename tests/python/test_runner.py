import pathlib
import shutil

import pytest

SKIPPED = "import pytest\ndef test_skipped(): pytest.skip('a reason')\n"


@pytest.mark.parametrize(("tests", "status"), [(SKIPPED, 5), (SKIPPED + "def test_ok(): pass", 0)])
def test_run_fails_if_every_test_is_skipped(python, tmp_path, tests, status):
    shutil.copy(pathlib.Path(__file__).with_name("conftest.py"), tmp_path)
    (tmp_path / "test_some.py").write_text(tests)
    assert python("-m", "pytest", cwd=tmp_path).returncode == status

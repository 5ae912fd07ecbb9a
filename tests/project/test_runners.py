"""The conformance program chooses the tests that it is asked for, and passes no empty run."""

import subprocess
import unittest

from tree import BUILD


def conformance(*words):
    command = [BUILD / "bin/conformance", *words]
    return subprocess.run(command, capture_output=True, text=True)


class Conformance(unittest.TestCase):
    def test_lists_the_chosen_groups_alone(self):
        for words in ("-l", "pool", "types"), ("pool", "types", "-l"):
            groups = {line.split()[0] for line in conformance(*words).stdout.splitlines()}
            self.assertEqual(groups, {"pool", "types"})

    def test_fails_where_every_test_is_skipped(self):
        result = conformance("-d", "opencl0:0", "per_thread_stream_cannot_be_wrapped")
        self.assertIn("0 tests passed, 1 skipped; 0 groups failed", result.stdout)
        self.assertEqual(result.returncode, 1)

    def test_fails_on_a_pattern_that_names_nothing(self):
        result = conformance("-d", "host", "types", "tyeps")
        self.assertIn("tyeps", result.stdout)
        self.assertEqual(result.returncode, 1)


if __name__ == "__main__":
    unittest.main()

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # The system that scripts/packages.txt is written for.
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install what the checkout and micromamba's setup need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run every check
        run: git config --global --add safe.directory "$PWD" && .ci/run

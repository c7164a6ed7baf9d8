# The tests on each system that has a release. The linters and the other checks are in .ci/run.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest] # macOS runs on arm64, and so tests the NEON kernels
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-python@v6
        id: python
        with:
          python-version: "3.13"
      - name: Install Jupyter's clients
        run: python -m pip install jupyter_client nbclient
      - name: Test
        run: go test -timeout 30m ./...
        env:
          FREPL_JUPYTER_PYTHON: ${{ steps.python.outputs.python-path }}

name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
        resolution: [highest]
        include:
          - { os: ubuntu-latest, python: "3.11", resolution: lowest-direct }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      - run: uv venv --no-project --python ${{ matrix.python }}
      - run: uv pip install --compile-bytecode --resolution ${{ matrix.resolution }} --requirements pyproject.toml
      - run: uv pip install --compile-bytecode ".[test]"
      - run: uv run --no-project pytest -n auto --dist loadfile
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          assignment: week10
          file: examples/week10/all-right.ipynb
          data: examples/simulated/Returns.csv

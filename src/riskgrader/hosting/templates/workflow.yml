name: Check
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      - name: Install riskgrader
        env:
          KIT: {{ quoted_source }}
        run: |
          uv venv --no-project --python '>=3.11' "$RUNNER_TEMP/riskgrader"
          uv pip install --compile-bytecode --python "$RUNNER_TEMP/riskgrader" "$KIT"
      - name: Check {{ file }}
        env:
          RISKGRADER_SECOND_STACK: "yes" # For work that needs Colab's older libraries.
        # The pass mark is a percentage of the automatic points.
        run: |
          "$RUNNER_TEMP/riskgrader/bin/riskgrader" check {{ assignment.name }} {{ file }} --github --pass-mark 100

name: riskgrader
description: Checks a week 6 or week 10 submission, with a job summary and annotations. Needs a Linux runner.
inputs:
  assignment:
    description: Such as week06 or week10.
    required: true
  file:
    description: The .ipynb, .qmd or .py file to check.
    required: true
  data:
    description: Returns.csv, if it is neither beside the file nor at the top of the repository.
    default: ""
  config:
    description: riskgrader.toml, if it is neither beside the file nor at the top of the repository.
    default: ""
  course:
    description: A folder of the instructor's own exercises.
    default: ""
  pass-mark:
    description: The percentage of the automatic points below which the step fails.
    default: "100"
outputs:
  score:
    description: The automatic points earned. Empty if the file could not be graded.
    value: ${{ steps.check.outputs.score }}
  max-score:
    description: The automatic points available.
    value: ${{ steps.check.outputs.max-score }}
  passed:
    description: true if the pass mark was reached.
    value: ${{ steps.check.outputs.passed }}
runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
    - name: Install riskgrader
      shell: bash
      run: |
        uv venv --no-project --allow-existing --python '>=3.11' "$RUNNER_TEMP/riskgrader"
        uv pip install --compile-bytecode --python "$RUNNER_TEMP/riskgrader" "$GITHUB_ACTION_PATH"
    - name: Check
      id: check
      shell: bash
      env:
        ASSIGNMENT: ${{ inputs.assignment }}
        FILE: ${{ inputs.file }}
        DATA: ${{ inputs.data }}
        CONFIG: ${{ inputs.config }}
        COURSE: ${{ inputs.course }}
        PASS_MARK: ${{ inputs.pass-mark }}
      run: |
        "$RUNNER_TEMP/riskgrader/bin/riskgrader" check --github --pass-mark "$PASS_MARK" \
          ${DATA:+--data "$DATA"} ${CONFIG:+--config "$CONFIG"} ${COURSE:+--course "$COURSE"} -- "$ASSIGNMENT" "$FILE"

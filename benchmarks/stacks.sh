#!/usr/bin/env bash
# Holds the labelled submissions to their labels on the oldest and newest libraries, and through the spawned worker.
# Needs uv, Python 3.11 and 3.13, and RISKGRADER_SHARED. Arguments replace the default choice of tests.
set -euo pipefail
cd "$(dirname "$0")/.."
export RISKGRADER_TEST_ALL=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tests=("$@")
[ $# -gt 0 ] || tests=(tests/checks/test_course.py -k "labelled or notes")

stack() {
    echo "== Python $1, $2 versions"
    uv venv --quiet --no-project --python "$1" "$scratch/$1"
    uv pip install --quiet --compile-bytecode --python "$scratch/$1" --resolution "$2" --requirements <(cat src/riskgrader/requirements/*.txt)
    uv pip install --quiet --python "$scratch/$1" --no-deps .
    uv pip list --quiet --python "$scratch/$1" | grep -E '^(arch|numpy|pandas|scipy) '
    "$scratch/$1/bin/pytest" -q "${tests[@]}"
}

stack 3.11 lowest-direct
stack 3.13 highest
echo "== Python 3.13, spawned worker"
RISKGRADER_SPAWN=1 "$scratch/3.13/bin/pytest" -q "${tests[@]}"

#!/usr/bin/env bash
# Gradescope's own harness needs the system's Python 3.10, so the kit gets a newer one of its own.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if ! python3 -m pip --version >/dev/null 2>&1 || [[ "$(ldconfig -p)" != *libseccomp* ]]; then
    apt-get update
    apt-get install -y python3-pip libseccomp2
fi
python3 -m pip install --quiet --target "$root/uv" uv
export UV_PYTHON_INSTALL_DIR="$root/python"
"$root/uv/bin/uv" venv --no-project --python '>=3.11' "$root/venv"
"$root/uv/bin/uv" pip install --compile-bytecode --python "$root/venv" --requirements "$root/source/requirements.txt"
# List the fonts now, so that no submission waits for it.
MPLCONFIGDIR="$root/matplotlib" "$root/venv/bin/python" -c 'import matplotlib.pyplot'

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
# One thing at a time, so that the build fits in Gradescope's smallest container.
export UV_CONCURRENT_DOWNLOADS=2 UV_CONCURRENT_INSTALLS=1 UV_NO_CACHE=1 RISKGRADER_CACHE="$root/stacks"
"$root/uv/bin/uv" pip install --python "$root/venv" --requirements "$root/source/requirements.txt"
PYTHONPATH="$root/source/kit" "$root/venv/bin/python" -c 'from riskgrader.runner.stacks import second_python as p; print(p())'
# Compile the libraries and list the fonts now, so that no submission waits for it.
for python in "$root/venv/bin/python" "$root"/stacks/*/bin/python; do
    [ ! -x "$python" ] || MPLCONFIGDIR="$root/matplotlib" PYTHONPATH="$root/source/kit" "$python" \
        -c 'import riskgrader.grader, riskgrader.runner.child.main, seaborn, statsmodels.api'
done

#!/bin/sh
# Builds the wheel, installs it without extras, and uses it away from the checkout.
set -eu
root=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

.venv/bin/pip wheel --quiet --no-deps --wheel-dir "$scratch" .
.venv/bin/python -m venv "$scratch/venv"
cd "$scratch"
venv/bin/pip install --quiet --no-compile --constraint "$root/constraints.txt" ./*.whl
venv/bin/mempoison init
venv/bin/mempoison run demo --out run
venv/bin/mempoison grid standard --seeds 2 --set ticks=20 --only attack=insider \
    --only defense=recommended --out grid
test -s run/report.html
test -s grid/report.html

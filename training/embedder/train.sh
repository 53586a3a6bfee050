#!/bin/sh
# Rebuilds assets/embedder/. Needs Python 3.11 or later, npm, cargo and Go. Arguments go to train.py.
set -eu
here=$(dirname "$0")
work=${EMBEDDER_WORK:-${TMPDIR:-/tmp}/keyhole-embedder}

[ -d "$work/venv" ] || python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --requirement "$here/requirements.txt"
# One thread keeps the order of sums, and so the weights, the same from run to run.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 TOKENIZERS_PARALLELISM=false
exec "$work/venv/bin/python" "$here/train.py" "$work" "$@"

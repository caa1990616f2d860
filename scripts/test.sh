#!/usr/bin/env bash
# test.sh [STEP...]: sets up, builds with warnings as errors, and tests. Cases that need a GPU are
# skipped where there is none; scripts/gpu-test.sh runs them properly.
#
# Steps: release (Linux), windows (under Wine), asan, tsan, lint; by default all.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
# shellcheck source=scripts/lib/places.sh
source scripts/lib/places.sh

scripts/setup.sh tests
(($# > 0)) || set -- release windows asan tsan lint
for step in "$@"; do
    echo "== $step, after $SECONDS s"
    if [[ $step == lint ]]; then
        scripts/lint.sh
    else
        build "$step"
        ctest --preset "$step" --parallel "$(nproc)"
        rm -rf "build/$step/tests/scratch"
    fi
done
echo "== done, after $SECONDS s"

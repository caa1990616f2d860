#!/usr/bin/env bash
# Sets up, builds, bundles cuFFT beside the reverb example, and puts speech in a concert hall.
# A machine with no GPU is a normal outcome.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
# shellcheck source=scripts/lib/places.sh
source scripts/lib/places.sh

scripts/setup.sh
# A newer compiler's new warning is no reason to fail a demonstration.
werror=OFF build release gpuship gpuship_static gpuship_cli reverb first

app=build/release/examples
echo && echo "== gpuship bundle"
build/release/bin/gpuship bundle --from "$(toolkit_root)" --features fft --to "$app"

# Both commands exit with 1 for "no GPU".
echo && echo "== gpuship doctor"
expected=0
build/release/bin/gpuship doctor --dir "$app" || expected=$?
echo && echo "== reverb"
code=0
"$app/reverb" "$speech" "$hall" build/reverb.wav || code=$?
((expected <= 1 && code == expected))
((code == 0)) || echo "That is the right answer here. Copy $app to a machine with an NVIDIA card to hear it."

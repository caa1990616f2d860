#!/usr/bin/env bash
# Runs everything that needs a GPU, on Linux.
#
#   gpu-test.sh                     after scripts/test.sh, on a machine that has a GPU
#   gpu-test.sh pack KIT            where it was built: puts the stripped programs in KIT
#   gpu-test.sh run KIT [STEP...]   where the GPU is; needs no compiler and no network
#
# Steps: machine, suite, kernels, formulas, packages, lengths, cpu, alone, sanitizer, bench, blas; by default all.
# NVIDIA's libraries are bundled from the folders in GPUSHIP_FROM, separated by colons. The default is the
# toolkit's and the system's. With GPUSHIP_SHARD=1/2, the step `lengths` does the first half of its work.
# With GPUSHIP_SEED=2, the step `formulas` draws other cases.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/lib/tally.sh
source "$root/scripts/lib/tally.sh"
# shellcheck source=scripts/lib/places.sh
source "$root/scripts/lib/places.sh"

pack() {
    local kit=$1 build=${GPUSHIP_BUILD:-$root/build/release} file
    mkdir -p "$kit/lib"
    for file in bin/{gpuship,conformance_{gpu,cpu,small_card},{gpuship,neighbours,builtin_cufft,convolver}_bench} \
        examples/{denoise,fm_receiver,gcc_phat,range_doppler,reverb,spectrogram}; do
        strip -o "$kit/${file##*/}" "$build/$file"
    done
    if [[ -f $build/bin/gpuship_vkfft.so ]]; then
        strip -o "$kit/gpuship_vkfft.so" "$build/bin/gpuship_vkfft.so"
    fi
    strip -o "$kit/lib/libgpuship.so.1" "$build/lib/libgpuship.so"
    "$root/bindings/python/stage.py" "$kit/python"
    ln -s ../../lib/libgpuship.so.1 "$kit/python/gpuship/"
    ldd "$build/examples/reverb" "$build/bin/convolver_bench" |
        awk '$3 ~ /^\// && $1 !~ /^lib(c|m|stdc\+\+|gcc_s|gpuship)\.so/ { print $3 }' | sort -u |
        xargs cp --target-directory "$kit/lib"
    "$root/tests/gpu/existing_cuda.sh" pack "$build" "$(toolkit_root)" "$kit"
    "$root/tests/gpu/libraries.sh" pack "$build" "$(toolkit_root)" "$kit"
    "$root/tests/gpu/dropin.sh" pack "$build" "$kit"
    if [[ -f $build/dotnet-checks.tar.gz ]]; then
        tar -xf "$build/dotnet-checks.tar.gz" -C "$kit"
        ln -sf ../lib/libgpuship.so.1 "$kit/dotnet-checks/"
    fi
    cp "$speech" "$kit/speech.wav"
    cp "$hall" "$kit/hall.wav"
}

# cases_of PROGRAM [OPTION...]
cases_of() { "$@" --list-test-cases --no-intro | grep -vE '^(\[doctest\]|====)'; }
list_cases() { cases_of "$app/conformance_gpu" "$@"; }

step_suite() {
    local name
    while read -r name; do
        start_check "$name" "$app/conformance_gpu" "--test-case=$name"
    done < <(list_cases --test-case-exclude='alone:*')
    finish_checks
}

with_scipy() { python3 "$root/tests/gpu/with_scipy.py" "$bare" "$1"; }

spectrogram_matches_scipy() {
    "$bare/spectrogram" "$kit/speech.wav" "$bare/speech.bmp" || return
    python3 -c 'import scipy' || skip "no SciPy"
    python3 "$root/tests/gpu/check_spectrogram.py" "$kit/speech.wav" "$bare/speech.bmp"
}

# The built-in kernels, in a folder with no NVIDIA file.
step_kernels() {
    local job size name
    for job in {,quick-}{long,filter,spectrum,mixer,channelizer,istft,edges,bands} quick-lengths \
        upfirdn resample_poly sosfilt; do
        start_check "beside SciPy: $job" with_scipy "$job"
    done
    start_check "spectrogram of speech" spectrogram_matches_scipy
    for size in 48 99; do
        while read -r name; do
            start_check "with $size KB: $name" env GPUSHIP_TEST_FOLDER="$bare" \
                GPUSHIP_TEST_SHARED_KB="$size" "$kit/conformance_small_card" "--test-case=$name"
        done < <(list_cases --test-case='*on every card,fft leaves gaps *,filter streams *')
    done
    finish_checks
}

with_numpy() { python3 "$root/tests/gpu/with_numpy.py" --seed "${GPUSHIP_SEED:-1}" "$@"; }

example_matches_scipy() {
    python3 -c 'import scipy' || skip "no SciPy"
    python3 "$root/tests/gpu/check_$1.py" "$bare/$1" "$bare"
}

# start_cases JOB PROCESSES COUNT LARGEST: each process takes the next COUNT cases.
start_cases() {
    local first
    for ((first = 0; first < $2 * $3; first += $3)); do
        check "beside NumPy: $1 from $first" with_numpy "$1" --first "$first" --count "$3" --largest "$4" &
    done
}

# Most of the time goes to the driver's compiler, so this starts a process for each of 16 processors.
step_formulas() {
    local example
    check "the accuracy of each function" with_numpy accuracy --points 100000 &
    start_cases map 4 200 1000000
    start_cases reduce 4 150 2000000
    start_cases fft 7 80 300000
    for example in range_doppler gcc_phat fm_receiver denoise; do
        check "$example beside SciPy" example_matches_scipy "$example"
    done
    finish_checks
}

dotnet_checks() {
    [[ -d $kit/dotnet-checks ]] || skip "run scripts/release-check.sh packages before you pack"
    "$kit/dotnet-checks/run" gpu
}

step_packages() {
    local file
    start_check ".NET" dotnet_checks
    for file in "$root"/tests/python/test_*.py; do
        start_check "Python: ${file##*/}" python3 -B -m pytest -rs "$file"
    done
    finish_checks
}

# Every length to 4,200 on generated kernels, which keeps all the processors compiling for minutes.
step_lengths() {
    local job=lengths${GPUSHIP_SHARD:+:$GPUSHIP_SHARD}
    check "beside SciPy: $job" with_scipy "$job"
}

# The CPU back end at full size, on this processor's vectors and with the card's memory.
step_cpu() {
    local name
    while read -r name; do
        start_check "on the CPU: $name" env GPUSHIP_SLOW_TESTS=1 "$kit/conformance_cpu" "--test-case=$name"
    done < <(cases_of "$kit/conformance_cpu")
    start_check "on the CPU, beside SciPy" python3 "$root/tests/gpu/with_scipy.py" --cpu lengths filter spectrum chain
    finish_checks
}

# These cases fill the card, or watch its free memory.
step_alone() {
    local name
    while read -r name; do
        check "$name" "$app/conformance_gpu" "--test-case=$name"
    done < <(list_cases --test-case='alone:*')
}

step_sanitizer() {
    local name
    if ! command -v compute-sanitizer >/dev/null; then
        check "compute-sanitizer" skip "compute-sanitizer is not on PATH"
        return
    fi
    # Every case, but for those that need the card to themselves, take minutes as it is, end or reset the
    # process's CUDA, or hold a capture that does not last under the sanitizer. Some make the driver refuse
    # a call on purpose, and some never call it.
    local left_out='alone:*,large:*,*a forked child *,a reset by the host *,graphs: a capture on another stream *'
    while read -r name; do
        start_check "memcheck: $name" compute-sanitizer --tool memcheck --report-api-errors no \
            --require-cuda-init no --error-exitcode 1 "$app/conformance_gpu" "--test-case=$name"
    done < <(list_cases --test-case-exclude="$left_out")
    while read -r name; do
        start_check "racecheck: $name" env GPUSHIP_TEST_FOLDER="$bare" compute-sanitizer \
            --tool racecheck --error-exitcode 1 "$app/conformance_gpu" "--test-case=$name"
    done < <(list_cases --test-case='*on every card,spectrum goes *')
    finish_checks
}

# says CODE PATTERN COMMAND...: the command must exit with CODE and print PATTERN.
says() {
    local expected=$1 pattern=$2 output code=0
    shift 2
    output=$("$@" 2>&1) || code=$?
    printf '%s\n' "$output"
    [[ $code == "$expected" && $output == *"$pattern"* ]]
}

reverb_matches_scipy() {
    says 0 "The GPU made it" "$app/reverb" "$kit/speech.wav" "$kit/hall.wav" "$app/wet.wav" || return
    python3 -c 'import scipy' || skip "no SciPy"
    python3 "$root/tests/gpu/check_reverb.py" "$kit/speech.wav" "$kit/hall.wav" "$app/wet.wav"
}

selftest_in_three_seconds() { says 0 "Self-test passed" timeout 3 "$app/gpuship" selftest; }

nsight_sees_ranges() {
    command -v ncu >/dev/null || skip "ncu is not on PATH"
    says 0 gpuship_cut ncu --clock-control none --nvtx --nvtx-include gpu_filter_process/ \
        --launch-count 1 --metrics gpu__time_duration.sum "$app/reverb" "$kit/speech.wav" "$kit/hall.wav" "$app/ncu.wav"
}

step_machine() {
    local search
    search=$(IFS=: && echo "${sources[*]}")
    check "doctor" says 0 "GPU: available" "$app/gpuship" doctor
    check "doctor after an isolated probe" says 0 "GPU: available" "$app/gpuship" doctor --isolate
    check "selftest" says 0 "Self-test passed" "$app/gpuship" selftest
    check "reverb of speech in a hall" reverb_matches_scipy
    check "hidden cards" says 1 'CUDA_VISIBLE_DEVICES=""' env CUDA_VISIBLE_DEVICES= "$app/gpuship" doctor
    check "a malformed list of cards" says 1 GPU_ERROR_NO_DEVICE env CUDA_VISIBLE_DEVICES=0,0,x "$app/gpuship" doctor
    check "other copies on the search path" says 0 "Self-test passed" \
        env LD_LIBRARY_PATH="$search:${search//://lib64:}/lib64:$LD_LIBRARY_PATH" "$app/gpuship" selftest
    check "PyTorch loaded first" python3 "$root/tests/gpu/with_pytorch.py" "$app"
    check "existing CUDA code" "$root/tests/gpu/existing_cuda.sh" run "$kit" "$app"
    check "the other libraries' shims" "$root/tests/gpu/libraries.sh" run "$kit" "${sources[@]}"
    check "NVTX ranges" nsight_sees_ranges
}

step_bench() {
    check "selftest in 3 s" selftest_in_three_seconds
    check "full selftest in a minute" says 0 "Self-test passed" \
        timeout 60 "$app/gpuship" selftest --full --save "$app/selftest.txt"
    check "benchmark" env LD_LIBRARY_PATH="$(echo "$app"/cuda/*):$LD_LIBRARY_PATH" "$app/gpuship_bench" --dir "$app" \
        --vkfft "$kit/gpuship_vkfft.so"
    check "benchmark of neighbouring shapes" "$kit/neighbours_bench" --dir "$app"
    check "benchmark of the built-in cuFFT" "$kit/builtin_cufft_bench"
    check "benchmark of the convolver on the CPU" "$kit/convolver_bench" stereo
    check "benchmark of the convolver on the card" "$kit/convolver_bench" matrix --swaps --seconds 60 32
    check "benchmark beside CuPy and PyTorch" python3 "$root/bench/python_peers.py" "$bare"
    check "benchmark of calls from Python" python3 "$root/bench/python_calls.py"
    check "benchmark of the CPU back end" python3 "$root/bench/cpu_peers.py"
}

step_blas() {
    GPUSHIP_VERBOSE=1 check "drop-in BLAS" "$root/tests/gpu/dropin.sh" run "$kit" "$app" "${sources[0]}"
}

run() {
    kit=$(realpath "$1")
    shift
    app=$(mktemp -d)
    bare=$(mktemp -d)
    trap 'rm -rf "$app" "$bare" "$tally"' EXIT
    cp "$kit"/{denoise,fm_receiver,gcc_phat,range_doppler,spectrogram} "$bare"
    cp "$kit"/{gpuship,conformance_gpu,gpuship_bench,reverb} "$app"
    export LD_LIBRARY_PATH=$kit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} GPUSHIP_TEST_FOLDER=$app
    export PYTHONPATH=$kit/python${PYTHONPATH:+:$PYTHONPATH}
    IFS=: read -ra sources <<<"${GPUSHIP_FROM:-$(toolkit_root):/usr/lib/x86_64-linux-gnu}"
    "$app/gpuship" bundle --from "${sources[@]}" --features fft,gemm,conv --to "$app"
    # Without this, a machine with no GPU would skip every case and look fine.
    "$app/gpuship" doctor >/dev/null || { "$app/gpuship" doctor; exit 1; }
    local step
    (($# > 0)) || set -- machine suite kernels formulas packages lengths cpu alone sanitizer bench blas
    for step in "$@"; do
        "step_$step"
    done
    report_checks
}

case ${1:-} in
pack) pack "${2:?a folder for the kit}" ;;
run) run "${2:?the folder of the kit}" "${@:3}" ;;
"")
    pack "$root/build/kit"
    run "$root/build/kit"
    ;;
*)
    sed -n '2,/^set /s/^# \?//p' "$0" >&2
    exit 2
    ;;
esac

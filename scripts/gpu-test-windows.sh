#!/usr/bin/env bash
# Runs the Windows build on a real GPU in a Linux machine, under Wine.
#
#   gpu-test-windows.sh pack DIR            where the `release` and `windows` presets are built: writes
#                                           a kit of the test programs and the little of Wine they need
#   gpu-test-windows.sh run DIR [PATTERN]   where the GPU is, which needs no Wine and no network:
#                                           runs each case, or those whose names match PATTERN
#
# A test-only nvcuda.dll passes the documented driver API on to libcuda.so.1. NVIDIA's own DLLs and
# cudart need more than that, so cudart's two calls are replaced. FFTs, filters and spectra run on
# the built-in kernels, and the cases that need cuBLAS or cuDNN are skipped.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/lib/places.sh
source "$root/scripts/lib/places.sh"
# Debian's layout below /usr. Wine finds its parts from one another, so the kit keeps it.
programs=lib/wine
windows_half=lib/x86_64-linux-gnu/wine/x86_64-windows
unix_half=lib/x86_64-linux-gnu/wine/x86_64-unix
case_limit=180

work=$(mktemp -d)
kit=$work/kit
clean_up() {
    if [[ -d $work/prefix ]]; then
        WINEPREFIX=$work/prefix "$kit/$programs/wineserver" --kill || true
    fi
    rm -rf "$work"
}
trap clean_up EXIT

imports_of() {
    x86_64-w64-mingw32-objdump -p "$@" | sed -n 's/.*DLL Name: //p' | tr '[:upper:]' '[:lower:]'
}

# Adds these DLLs of Wine's, their Linux halves, and all that they import.
pack_dlls() {
    local name imports
    for name in "$@"; do
        if [[ -e $kit/$windows_half/$name || -e $kit/app/$name ]]; then
            continue
        fi
        # LLVM's tool keeps the DOS header, by which Wine knows its own DLLs.
        llvm-strip --strip-debug "/usr/$windows_half/$name" -o "$kit/$windows_half/$name"
        if [[ -e /usr/$unix_half/${name%.dll}.so ]]; then
            cp "/usr/$unix_half/${name%.dll}.so" "$kit/$unix_half/"
        fi
        mapfile -t imports < <(imports_of "$kit/$windows_half/$name")
        pack_dlls "${imports[@]}"
    done
}

# The example on the built-in cuFFT, made with the SDK. Its gpuship is the one without cudart's calls.
pack_pitch() {
    local build=$1
    cmake --install "$build" --prefix "$work/sdk" >/dev/null
    cmake -G Ninja -S "$root/examples/existing_cuda/fft_only" -B "$work/pitch" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix -DCMAKE_PREFIX_PATH="$work/sdk" \
        -DGPUSHIP_HOST_COMMAND="$root/build/release/bin/gpuship" \
        -DGPUSHIP_SHIM_INCLUDE_DIRS="$(toolkit_root)/include" >/dev/null
    cmake --build "$work/pitch" >/dev/null
    mkdir "$kit/app/pitch"
    cp -r "$work/pitch/"{pitch.exe,cuda} "$kit/app/pitch"
    ln "$kit/app/gpuship_standin.dll" "$kit/app/pitch/gpuship.dll"
}

pack() {
    local build=$root/build/windows name imports
    mkdir -p "$1" "$kit"/{app,extra,share/wine/nls,"$programs","$windows_half","$unix_half"}
    for name in conformance_{relay,cpu}.exe gpuship.dll gpuship_cli_standin.exe gpuship_standin.dll; do
        llvm-strip "$build/bin/$name" -o "$kit/app/$name"
    done
    cp "$build/tests/wine_gpu/nvcuda.dll" "$kit/$windows_half/"
    cp "$build/tests/wine_gpu/nvcuda.dll.so" "$kit/$unix_half/"

    pack_pitch "$build"

    mapfile -t imports < <(imports_of "$kit"/app/*.{exe,dll} "$kit/app/pitch/pitch.exe")
    pack_dlls apisetschema.dll "${imports[@]}"
    cp "/usr/$programs/wine64" "$kit/$programs/"
    cp "/usr/$programs/wineserver64" "$kit/$programs/wineserver"
    cp /usr/share/wine/nls/{c_{437,1252,20127},l_intl,locale,norm*,sortdefault}.nls \
        "$kit/share/wine/nls/"
    # A GPU machine can be relied on for the C library and no more.
    ldd "/usr/$unix_half/ntdll.so" | awk '/libunwind|liblzma/ { print $3 }' |
        xargs cp --target-directory="$kit/extra"

    tar -C "$kit" -cf - . | xz --x86 --lzma2=preset=4,dict=32MiB >"$1/kit.tar.xz"
    du -h "$1/kit.tar.xz"
}

# The output goes to a file, since Wine's server would keep a pipe open.
in_wine() {
    timeout --kill-after=5 "$case_limit" "$root/tests/fixed_heap.sh" "$kit/$programs/wine64" "$kit/app/$1" "${@:2}" \
        </dev/null >"$work/output" 2>&1
}

passed=0 failed=0 skipped=0

# check NAME PROOF PROGRAM [ARGUMENT...]
# Wine can exit with 0 having run nothing, so a pass also needs output that matches PROOF.
check() {
    local name=$1 proof=$2 code=0
    in_wine "${@:3}" || code=$?
    if ((code == 0)) && grep -Eq "$proof" "$work/output"; then
        passed=$((passed + 1))
        echo "passed   $name"
    elif ((code == 77)); then
        skipped=$((skipped + 1))
        echo "skipped  $name"
    else
        failed=$((failed + 1))
        echo "FAILED   $name (exit code $code)"
        tail -n 40 "$work/output"
    fi
}

# check_cases LABEL PROGRAM PATTERN: each in its own process, since a case that is skipped ends it.
check_cases() {
    local name names
    in_wine "$2" --list-test-cases || true
    mapfile -t names < <(tr -d '\r' <"$work/output" | sed -n '/^====/,/^====/{/^====/!p}')
    if ((${#names[@]} == 0)); then
        failed=$((failed + 1))
        echo "FAILED   listing the cases of $2"
        cat "$work/output"
    fi
    for name in "${names[@]}"; do
        if [[ $1$name =~ $3 ]]; then
            check "$1$name" 'test cases: +1 \| +1 passed' "$2" "--test-case=$name"
        fi
    done
}

run() {
    local pattern=${2:-}
    mkdir "$kit"
    if command -v xz >/dev/null; then
        tar -C "$kit" -xJf "$1/kit.tar.xz"
    else
        python3 -m tarfile --extract "$1/kit.tar.xz" "$kit"
    fi
    export WINEPREFIX=$work/prefix WINEDEBUG=${WINEDEBUG:--all,err+module} LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='wineboot.exe,winedbg.exe=d' WINESERVER=$kit/$programs/wineserver
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$kit/extra
    # That folder's libraries would be Linux's.
    unset GPUSHIP_TEST_FOLDER
    "$root/tests/wine_gpu/bare_prefix.sh" "$WINEPREFIX" "$kit/$windows_half"
    "$WINESERVER" --persistent=60 </dev/null >"$work/server.log" 2>&1 || cat "$work/server.log"

    check "gpuship doctor" . gpuship_cli_standin.exe doctor
    ((failed > 0)) || cat "$work/output"
    check "gpuship selftest" '"passed": *true' gpuship_cli_standin.exe selftest --json
    check "a program on the built-in cuFFT" 'The pitch is 440 Hz, with an amplitude of 0.5000' pitch/pitch.exe

    check_cases "" conformance_relay.exe "$pattern"
    # This machine's processor may have wider vectors than the one that built the kit.
    GPUSHIP_DISABLE=1 check_cases "on the CPU: " conformance_cpu.exe "$pattern"
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0 && passed > 0))
}

case ${1:-}:$# in
pack:2) pack "$2" ;;
run:[23]) run "${@:2}" ;;
*)
    echo "usage: $0 pack DIR | run DIR [PATTERN]" >&2
    exit 2
    ;;
esac

#!/usr/bin/env bash
# The programs in libraries/ on a GPU: the same bits through each shim as with NVIDIA's library linked
# directly. nvJPEG's comes by `gpuship fetch`, from NVIDIA's own wheel on a loopback server.
#
#   libraries.sh pack BUILD TOOLKIT KIT
#   libraries.sh run KIT SOURCE...      the libraries are bundled from the SOURCE folders
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $1 == pack ]]; then
    kit=$4/libraries
    # For the libraries that the toolkit lacks
    all=$("$here/../../scripts/fetch_cuda.py" linux-13-all)
    cmake --install "$2" --prefix "$work/sdk" >/dev/null
    cmake -G Ninja -S "$here/libraries" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXE_LINKER_FLAGS=-s \
        -DCMAKE_PREFIX_PATH="$work/sdk" -DTOOLKITS="$3;$all" >/dev/null
    cmake --build "$work/build" >/dev/null
    rm -f "$work"/build/programs/*/{gpuship,libgpuship.so.1}
    mkdir -p "$kit/index/nvidia-nvjpeg"
    cp -r "$work/build/programs" "$kit"
    pin=$(python3 -c 'import json, sys; print(json.load(sys.stdin)["on_demand"]["packages"][0]["version"])' \
        <"$kit/programs/nvjpeg/cuda/gpuship-program-nvjpeg_shim.json")
    python3 -m pip download --quiet --no-deps --dest "$kit/index/nvidia-nvjpeg" "nvidia-nvjpeg==$pin"
    exit
fi

kit=$(realpath "$2")
sources=("${@:3}")

# listed KEY: what the program's record has under that key, or under on_demand, with commas between.
listed() {
    python3 -c 'import json, sys
record = json.load(open(sys.argv[1]))
print(",".join({**record, **record.get("on_demand", {})}.get(sys.argv[2], [])))' "$record" "$1"
}

fetch_nvjpeg() {
    local port
    coproc server { exec python3 -u -m http.server --bind 127.0.0.1 --directory "$kit/libraries/index" 0 2>/dev/null; }
    read -r _ _ _ _ _ port _ <&"${server[0]}"
    "$kit/gpuship" fetch --to "$1" --index "http://127.0.0.1:$port" || true
    kill "${server_PID:?}"
}

cp -r "$kit"/libraries/programs/* "$work"
for folder in "$work"/*; do
    name=${folder##*/}
    record=$folder/cuda/gpuship-program-${name}_shim.json
    cp "$kit/lib/libgpuship.so.1" "$folder"
    if [[ $name == nvjpeg ]]; then
        fetch_nvjpeg "$folder"
    elif [[ -n $(listed links) ]]; then
        # NPP among the features would bring all its parts.
        features=$(listed features)
        [[ $name != npp ]] || features=""
        "$kit/gpuship" bundle --from "${sources[@]}" --to "$folder" --program "${name}_shim" --toolkit 13.0 \
            --links "$(listed links)" ${features:+--features "$features"} --built "$folder/shim" | grep -v Copying
    fi
    "$kit/gpuship" verify "$folder"
    "$kit/gpuship" doctor --dir "$folder" >/dev/null
    through_shim=$(LD_LIBRARY_PATH="" "$folder/shim") || { echo "$through_shim" && exit 1; }
    directly=$(LD_LIBRARY_PATH=$folder/cuda/13:${LD_LIBRARY_PATH:-} "$folder/direct")
    printf '%s\n' "== $name" "$through_shim"
    [[ -n $directly && $through_shim == "$directly" ]] || { echo "Linked directly: $directly" && exit 1; }
done
[[ $(cd "$work/npp/cuda/13" && echo lib*) == "libnppc.so.13 libnppitc.so.13 libnpps.so.13" ]]
echo "Each shim gives the same bits as linking directly."

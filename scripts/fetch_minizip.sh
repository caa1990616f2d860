#!/usr/bin/env bash
# Prints a folder with the source of zlib and its minizip, which it gets once from the distribution's
# own package sources. Debian and Ubuntu have no build of minizip for MinGW.
set -euo pipefail

folder=${GPUSHIP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gpuship}/zlib
if [[ ! -f $folder/contrib/minizip/unzip.c ]]; then
    mkdir -p "$(dirname "$folder")"
    work=$(mktemp -d "$folder.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    # The system's lists seldom name sources, so this has lists of its own and needs no root.
    mkdir -p "$work"/{lists/partial,none}
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/none"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
    # From the newest version down, since a mirror need not carry every suite's sources.
    while read -r _ _ _ _ address suite _; do
        echo "deb-src $address ${suite%/*} ${suite##*/}" >"$work/sources.list"
        if (cd "$work" && "${apt[@]}" update && "${apt[@]}" source zlib) >"$work/log" 2>&1; then
            break
        fi
    done < <(apt-cache madison zlib1g)
    mv -T "$work"/zlib-*/ "$folder" || [[ -d $folder ]] || { cat "$work/log" >&2 && exit 1; }
fi
echo "$folder"

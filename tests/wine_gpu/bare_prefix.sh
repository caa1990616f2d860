#!/usr/bin/env bash
# bare_prefix.sh PREFIX DLL_FOLDER
#
# Makes a Wine prefix in an instant, with an empty registry and none of Wine's services. That is
# enough for console programs. Use it with wineboot.exe=d in WINEDLLOVERRIDES.
set -euo pipefail

prefix=$1 dlls=$2
mkdir -p "$prefix/dosdevices" "$prefix/drive_c/windows/"{system32,temp}
ln -s ../drive_c "$prefix/dosdevices/c:"
ln -s / "$prefix/dosdevices/z:"
ln -s "$dlls"/*.dll "$prefix/drive_c/windows/system32/"

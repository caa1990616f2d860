#!/usr/bin/env python3
"""tidy.py BUILD... [--only TEXT]: runs clang-tidy on each source that the builds compile.

A file is checked once, with the command of the first build that has it. The commands are GCC's,
so what Clang cannot take is removed.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCC_ONLY = {"-fno-gnu-unique", "-fno-keep-inline-dllexport", "-Wno-restrict", "-Winvalid-pch"}


def mingw_options(compiler: str) -> list[str]:
    """Clang does not find the headers of Debian's MinGW by itself."""
    command = [compiler, "-print-libgcc-file-name"]
    libgcc = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    headers = Path(libgcc).parent / "include" / "c++"
    folders = [headers, headers / "x86_64-w64-mingw32"]
    return ["--target=x86_64-w64-mingw32", *(f"-isystem{folder}" for folder in folders)]


def clang_options(command: str) -> list[str]:
    compiler, *words = shlex.split(command)
    options = mingw_options(compiler) if "mingw" in compiler else []
    remaining = iter(words)
    for word in remaining:
        if word in ("-o", "-c", "-include"):  # the last is the precompiled header's
            next(remaining)
        elif word.startswith("@"):
            raise SystemExit(f"{word}: configure with Ninja, which writes no response files")
        elif word not in GCC_ONLY:
            options.append(word)
    return options


def check(source: str, options: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", source, "--", *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    print(result.stdout, end="", flush=True)
    if result.returncode != 0 and not result.stdout:
        print(result.stderr, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="paths that have one of these")
    arguments = parser.parse_args()
    commands: dict[str, list[str]] = {}
    for build in arguments.builds:
        for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
            source = Path(entry["file"])
            is_ours = source.suffix in (".c", ".cpp") and ROOT / "build" not in source.parents
            is_wanted = any(text in str(source) for text in arguments.only)
            if is_ours and is_wanted and str(source) not in commands:
                commands[str(source)] = clang_options(entry["command"])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(check, commands, commands.values()))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

"""What scripts rely on: the command's options, JSON keys and the build's options.

option COMMAND NAME
key DOCUMENT.PATH TYPE
cache NAME
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import harness as h
from releases import RELEASES, SYSTEM, failure_of, lines_of
from standin_command import answer, command, make_bundle, make_fetched

JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
SLOW_DOCUMENT = "selftest_full"
# The Arm system that QEMU runs has no libcurl, so nothing can be downloaded there.
IS_QEMU = bool(h.EMULATOR) and not h.WINDOWS
OUT_OF_REACH = ("fetch.done", "fetch.progress", "manifest.packages") if IS_QEMU else ()
CACHE = (h.BUILD / "CMakeCache.txt").read_text(encoding="utf-8")
# A build with the machine's own toolkit need not have a second assembler.
MAY_LACK_MENDED_CODE = "\nGPUSHIP_PINNED_CUDA:BOOL=OFF" in CACHE


def keys_of(path: str, value: object) -> Iterator[str]:
    yield f"key {path} {JSON_TYPES.get(type(value), 'number')}"
    if isinstance(value, dict) and not path.endswith(".environment"):
        for key, member in value.items():
            yield from keys_of(f"{path}.{key}", member)
    elif isinstance(value, list):
        for member in value:
            yield from keys_of(f"{path}[]", member)


def documents(app: Path) -> Iterator[tuple[str, object]]:
    """Each kind of JSON, in situations that between them bring out its keys."""
    make_bundle(app)
    events = make_fetched(app.with_name("fetched"))
    yield from ((f"fetch.{event['event']}", event) for event in events)
    for path in [*app.rglob("*.json"), *app.with_name("fetched").rglob("*.json")]:
        yield "record" if "-program-" in path.name else "manifest", json.loads(path.read_bytes())
    yield "driver", answer("driver", "535.104.05")
    for name in ("doctor", "selftest"):
        yield name, answer(name, "--dir", app)
        yield name, answer(name, "--dir", app, FAKE_CUDA_VERSION=11040)
    yield "doctor", answer("doctor", "--dir", app, FAKE_COMPILER=221)
    (app / "cuda" / "13" / "gpuship-gemm.json").write_text('{"format": 999}')
    shutil.copy(h.FAKES / "12" / h.vendor_file("cufft", 11), app)
    yield "verify", answer("verify", app)
    yield "verify", answer("verify", app.with_name("fetched"))
    yield "audit", answer("audit", app)
    for name in ("doctor", "selftest"):
        yield name, answer(name, "--dir", app)


def gather(work: Path) -> set[str]:
    facts = {fact for name, value in documents(work / "app") for fact in keys_of(name, value)}
    for name in re.findall(r"\| `gpuship (\w+)", (h.SOURCE / "docs/command.md").read_text("utf-8")):
        facts |= {f"option {name} {it}" for it in re.findall(r"--[\w-]+", command(name, "--help"))}
    page = (h.SOURCE / "docs/building.md").read_text(encoding="utf-8")
    documented = re.findall(r"`(GPUSHIP_\w+)`", page)
    return facts | {f"cache {name}" for name in documented if f"\n{name}:" in CACHE}


def gather_slowly(work: Path) -> set[str]:
    make_bundle(work / "full")
    # On so slow a machine it leaves most shapes out, and says so.
    options = ("--full", "--dir", work / "full", "--save", work / "full.json")
    results = answer("selftest", *options, FAKE_CLOCK_STEP=500, FAKE_COMPILER=221)
    return set(keys_of(SLOW_DOCUMENT, results))


def write_names(work: Path) -> None:
    """For scripts/record-abi.sh."""
    folder = Path(os.environ["RECORD_TO"])
    facts = gather(work) | gather_slowly(work)
    (folder / f"{SYSTEM}.txt").write_text("\n".join(facts), encoding="utf-8")
    for app, target in (("full", folder / SYSTEM), ("fetched", folder / SYSTEM / "fetched")):
        target.mkdir()
        for path in (work / app).rglob("*.json"):
            shutil.copy(path, target)


def check_names(today: set[str], is_slow: bool = False) -> None:
    # A value that is not known is null, and what is known depends on the machine.
    keys = {fact.split()[1] for fact in today if fact.startswith("key ")}
    typed = {fact.split()[1] for fact in today if not fact.endswith(" null")}
    for release in RELEASES:
        lost = []
        for line in lines_of(release / "names.txt"):
            fact, _, system = line.partition(" on ")
            name = fact.split()[1]
            is_excused = name in keys and (fact.endswith(" null") or name not in typed)
            is_wanted = system in ("", SYSTEM) and name.startswith(SLOW_DOCUMENT) == is_slow
            is_excused |= name.startswith(OUT_OF_REACH)
            is_excused |= MAY_LACK_MENDED_CODE and name.endswith(".mended_code[]")
            if is_wanted and fact not in today and not is_excused:
                lost.append(fact)
        assert not lost, f"{release.name} had: {lost}"


def test_options_and_JSON_keys_stay(work: Path) -> None:
    today = gather(work)
    check_names(today)
    check_names(today | {"key doctor.novel string"})
    for fact in ("key doctor.available boolean", "option doctor --json"):
        h.says(failure_of(check_names, today - {fact}), fact)
    retyped = today - {"key verify.ok boolean"} | {"key verify.ok string"}
    h.says(failure_of(check_names, retyped), "key verify.ok boolean")


def test_the_keys_of_the_full_selftest_stay(work: Path) -> None:
    h.need_release_check()
    today = gather_slowly(work)
    check_names(today, is_slow=True)
    fact = f"key {SLOW_DOCUMENT}.latency.blocks number"
    h.says(failure_of(check_names, today - {fact}, True), fact)

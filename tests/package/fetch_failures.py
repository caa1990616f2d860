"""`gpuship fetch` when the server, the connection or the disk fails it."""

import os
import resource
import shutil
import signal
import ssl
import subprocess
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import harness as h
from fetching import COMMAND, application, events_in, fetch, shipped_files
from harness import FAKES, files_in, launch, run, says, vendor_file
from index_server import Handler, Index, serving


@contextmanager
def upgrading(work: Path) -> Iterator[tuple[Index, Path]]:
    """An application with an older cuBLAS, which must stay as it is until the last step here."""
    with serving(work) as index:
        fetch(application(work, index))
        index.publish_standins("nvidia-cublas", "13.9.0.1", "other", "cublas")
        app = application(work, index)
        before = shipped_files(app)
        index.requests.clear()
        yield index, app
        assert shipped_files(app) == before
        index.serve_wheel = Handler.send_wheel
        fetch(app)
        name = vendor_file("cublas", 13)
        assert (app / "cuda/13" / name).read_bytes() == (FAKES / "other" / name).read_bytes()
        assert files_in(app) == set(before)


def start_fetch(app: Path, **options) -> subprocess.Popen:
    command = [*h.EMULATOR, COMMAND, "fetch", "--to", app, "--cuda", "13", "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def first_bytes(index: Index) -> list[int]:
    return [int((start or "bytes=0-")[6:-1]) for path, start in index.requests if ".whl" in path]


def test_a_cut_transfer_is_continued_for_as_long_as_that_brings_more(work: Path) -> None:
    with upgrading(work) as (index, app):
        amounts = iter([3000, 2000, 0])
        index.serve_wheel = lambda handler, wheel: handler.send_wheel(wheel, next(amounts))
        says(fetch(app, code=1), "Cannot download", "py3-none", "continues where this stopped")
        assert first_bytes(index) == [0, 3000, 5000]
        index.requests.clear()
    assert first_bytes(index) == [5000]


def test_a_server_that_knows_no_ranges_sends_it_all_again(work: Path) -> None:
    with serving(work) as index:
        app = application(work, index)
        index.serve_wheel = lambda handler, wheel: handler.send_wheel(wheel, 3000, ranges=False)
        says(fetch(app, code=1), "Cannot download")
        index.serve_wheel = lambda handler, wheel: handler.send_wheel(wheel, ranges=False)
        fetch(app)
        assert first_bytes(index) == [0, 3000, 3000]
        launch(COMMAND, "verify", app)


def test_a_stalled_transfer_ends_with_an_error(work: Path) -> None:
    with upgrading(work) as (index, app):

        def stall(handler: Handler, wheel: Path) -> None:
            handler.send_wheel(wheel, 0)
            index.is_ending.wait()

        index.serve_wheel = stall
        says(fetch(app, "--timeout", 1, code=1), "the server sent nothing for 1 s")


def test_wrong_bytes_are_deleted_before_anything_is_unpacked(work: Path) -> None:
    with upgrading(work) as (index, app):
        wrong = work / "wrong"
        for change, words in [
            (lambda data: data[:-1] + b"x", "does not have the SHA-256 that was pinned"),
            (lambda data: data + b"x", "is larger than the"),
        ]:

            def send(handler: Handler, wheel: Path, change=change) -> None:
                wrong.write_bytes(change(wheel.read_bytes()))
                handler.send_wheel(wrong)

            index.serve_wheel = send
            *others, error = events_in(fetch(app, "--json", code=1))
            assert error["reason"] == "files" and words in error["message"], error
            assert all(event.get("step") != "unpack" for event in others)
            assert files_in(app) == set(shipped_files(app))

        # A wrong start that is left over costs the next run nothing but time.
        amounts = iter([3000, 0])
        wrong.write_bytes(bytes(index.pins["nvidia-cublas"]["size"]))
        index.serve_wheel = lambda handler, _wheel: handler.send_wheel(wrong, next(amounts))
        fetch(app, code=1)


def test_a_pinned_package_that_is_no_whole_set_is_refused(work: Path) -> None:
    with serving(work) as index:
        wheel = index.publish_standins("nvidia-cublas", "13.8.0.4", "13", "cublasLt")
        app = application(work, index)
        says(fetch(app, code=1), f"nvidia-cublas has no {vendor_file('cublas', 13)}")
        wheel.write_bytes(b"not an archive" * 100)
        index.add(wheel)
        says(fetch(application(work, index), code=1), "is not a readable ZIP archive")
        assert set(shipped_files(app)) == {"cuda/gpuship-program-app.json"}


def test_a_missing_file_or_page_or_server_is_named(work: Path) -> None:
    with upgrading(work) as (index, app):
        index.serve_wheel = lambda handler, _wheel: handler.answer(404)
        says(fetch(app, code=1), f"{index.site}/files/nvidia_cublas-13.9.0.1", "(404)")
        index.serve_wheel = lambda handler, _wheel: handler.answer(503)
        assert events_in(fetch(app, "--json", code=1))[-1]["reason"] == "network"
        says(
            fetch(app, "--index", f"{index.site}/wrong/", code=1), "/wrong/nvidia-cublas/:", "(404)"
        )
        with Index(work / "closed") as closed:
            closed.socket.close()
            says(fetch(app, "--index", closed.url, code=1), f"Cannot download {closed.url}")
        link = index.links["nvidia-cublas"]
        index.links["nvidia-cublas"] = "nvidia_cublas-13.9.0.10-py3-none-any.whl"
        says(fetch(app, code=1), "does not list version 13.9.0.1 ")
        # As a plain listing of a folder has it
        index.links["nvidia-cublas"] = link.split("#")[0]


def test_redirects_are_followed_with_the_range_but_not_for_ever_or_to_a_file(work: Path) -> None:
    with serving(work) as index:
        app = application(work, index)
        index.serve_wheel = lambda handler, _wheel: handler.answer(302, Location=handler.path)
        says(fetch(app, code=1), "redirects")
        index.serve_wheel = lambda handler, wheel: handler.answer(302, Location=wheel.as_uri())
        says(fetch(app, code=1), "Cannot download")

        def cut_then_redirect(handler: Handler, wheel: Path) -> None:
            if "Range" in handler.headers:
                handler.answer(307, Location=f"/store/{wheel.name}?key=a%2Fb")
            else:
                handler.send_wheel(wheel, 3000)

        index.serve_wheel = cut_then_redirect
        fetch(app, "--index", f"{index.site}/moved")
        path, start = index.requests[-1]
        assert path.startswith("/store/") and path.endswith("?key=a%2Fb") and start == "bytes=3000-"


def test_a_disk_that_is_too_full_is_noticed_first(work: Path) -> None:
    with serving(work) as index:
        index.pins["nvidia-cublas"]["unpacked"] = shutil.disk_usage(work).total + 1
        if index.pins["nvidia-cublas"]["unpacked"] >= 1 << 40:
            h.skip("this disk is larger than a pin can be")
        error = events_in(fetch(application(work, index), "--json", code=1))[-1]
        assert error["reason"] == "disk" and index.requests == []
        says(error["message"], "is too full", "is needed, and")


def test_a_disk_that_fills_up_leaves_the_old_bundle(work: Path) -> None:
    if h.WINDOWS:
        h.skip("a limit on files would be Wine's server's")
    with upgrading(work) as (index, app):
        # While it downloads, and while it unpacks
        for most in (3000, index.pins["nvidia-cublas"]["size"]):

            def limit(most=most) -> None:
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

            error = events_in(
                " ".join(start_fetch(app, preexec_fn=limit).communicate()[0].split())
            )[-1]
            assert error["reason"] == "disk" and "cannot write" in error["message"], error
        says(error["message"], "unpacked")


def test_a_kill_loses_nothing_and_a_second_fetch_waits_for_the_first(work: Path) -> None:
    with serving(work) as index:
        fetch(application(work, index))
        index.publish_standins("nvidia-cublas", "13.9.0.1", "other", "cublas")
        app = application(work, index)
        before = shipped_files(app)
        may_go_on = threading.Event()

        def hold(handler: Handler, wheel: Path) -> None:
            handler.send_wheel(wheel, 3000)
            may_go_on.wait()

        def until(process: subprocess.Popen, event: str) -> None:
            assert any(f'"event":"{event}"' in line for line in process.stdout)

        index.serve_wheel = hold
        with start_fetch(app) as killed:
            until(killed, "progress")
            killed.kill()
        assert shipped_files(app) == before
        launch(COMMAND, "verify", app)

        index.requests.clear()
        with start_fetch(app) as first:
            until(first, "progress")
            with start_fetch(app) as second:
                until(second, "waiting")
                index.serve_wheel = Handler.send_wheel
                may_go_on.set()
                until(first, "done")
                says(second.stdout.readline(), "installed already")
        assert (first.returncode, second.returncode) == (0, 0)
        assert first_bytes(index) == [3000, 6000]
        launch(COMMAND, "verify", app)


def test_fetch_goes_through_the_systems_proxy(work: Path) -> None:
    if h.WINDOWS:
        h.skip("Wine's WinHTTP does not look for the system's proxy by itself")
    with serving(work) as proxy, Index(work / "closed") as closed:
        closed.socket.close()
        fetch(application(work, proxy), "--index", closed.url, env={"http_proxy": proxy.site})
        assert [path.startswith(closed.site) for path, _ in proxy.requests] == [True, True]


def test_HTTPS_needs_a_certificate_that_the_system_trusts(work: Path) -> None:
    h.need("openssl")
    key, certificate = work / "key.pem", work / "certificate.pem"
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        *names,
        "-keyout",
        key,
        "-out",
        certificate,
    )

    def secure(index: Index) -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        index.socket = context.wrap_socket(index.socket, server_side=True)
        index.url = index.url.replace("http", "https")

    with serving(work, secure) as index:
        app = application(work, index)
        says(fetch(app, code=1), "certificate")
        assert index.requests == []
        if not h.WINDOWS:
            fetch(app, env={"SSL_CERT_FILE": certificate})


def test_fetching_a_large_package_takes_under_100_MB(work: Path) -> None:
    with serving(work) as index:
        wheel = index.publish_standins("nvidia-cublas", "13.8.0.4", "13", "cublasLt")
        large = Path(shutil.copy(FAKES / "13" / vendor_file("cublas", 13), work))
        os.truncate(large, 120 << 20)
        with zipfile.ZipFile(wheel, "a") as archive:
            archive.write(large, f"nvidia/x/bin/{large.name}")
        index.add(wheel)
        with start_fetch(application(work, index)) as process:
            assert any('"event":"done"' in line for line in process.stdout)
            kilobytes = os.wait4(process.pid, 0)[2].ru_maxrss
        print(f"{kilobytes // 1000} MB")
        assert kilobytes < 100_000

"""Fork a local run's short jobs from a process that has already imported their libraries.

Importing takes most of a short job's time. A job's command (fork_client.py) sends its arguments and
standard streams here, and ends when the forked job does. Killing either one ends the other.
"""

import atexit
import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from genopath import sources
from genopath.workflow import job
from genopath.workflow.fork_client import SOCKETS

_SERVE = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from genopath.workflow.fork_server import serve; serve(int(sys.argv[2]), sys.argv[3])"
)
# What a step that names a library imports only when it first calls it.
_IMPORTED_LATE = {
    "pandas": "pyarrow.dataset",
    "sklearn.metrics": "sklearn.metrics",
    "sklearn.utils.extmath": "sklearn.utils.extmath",
}
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


def start_servers(code: Path, steps: Collection[str]) -> None:
    """Serve `steps` from the package in the folder `code`, for as long as this process lives.

    Libraries read their settings once, so steps share a server only if they share those.
    """
    sockets: dict[str, str] = {}
    with suppress(OSError):  # Such as a TMPDIR too long for a socket's name. Jobs then start anew.
        folder = tempfile.TemporaryDirectory(prefix="genopath-")  # No other user can enter it.
        atexit.register(folder.cleanup)
        for kind in set(map(job.kernels_keep_to_avx2, steps)):
            served = [step for step in steps if job.kernels_keep_to_avx2(step) == kind]
            address = f"{folder.name}/{kind:d}"
            _start_server(code, address, served[0])
            sockets |= dict.fromkeys(served, address)
    os.environ[SOCKETS] = json.dumps(sockets)


def _start_server(code: Path, address: str, step: str) -> None:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, code.absolute(), str(listener.fileno()), step],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | _ONE_THREAD,
        )
    atexit.register(server.communicate)


def serve(descriptor: int, step: str) -> NoReturn:
    """Take jobs like `step` from a listening socket, until standard input is closed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    job.set_up_process(step)
    listener, running = socket.socket(fileno=descriptor), set[int]()
    _preload(step)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        running -= {pid for pid in running if os.waitpid(pid, os.WNOHANG)[0]}
        with listener.accept()[0] as client, client.makefile("rb") as request:
            streams = socket.recv_fds(client, 1, 3)[1]
            with suppress(OSError, ValueError):  # The client was killed before it had finished.
                argv, folder, environment = json.loads(request.readline())
                _preload(argv[2])
                if not (pid := os.fork()):
                    listener.close()
                    _run_forked(client, streams, argv, folder, environment)
                running.add(pid)
            for stream in streams:
                os.close(stream)
    listener.close()
    for pid in running:
        os.waitpid(pid, 0)
    os._exit(0)


def _preload(step: str) -> None:
    """Do once what each job of `step` would do first. A failure is left for the job to report."""
    with suppress(Exception):
        importlib.import_module(module := f"genopath.steps.{step}")
        for name in sources.reachable(module) & _IMPORTED_LATE.keys():
            importlib.import_module(_IMPORTED_LATE[name])
        if registry := sys.modules.get("numba.core.registry"):
            registry.cpu_target.target_context.refresh()  # as loading a first kernel does
    gc.freeze()  # A collection in a job would copy every page that it scans.


def _run_forked(
    client: socket.socket,
    streams: list[int],
    argv: list[str],
    folder: str,
    environment: dict[str, str],
) -> NoReturn:
    def end_with_client() -> None:
        with suppress(OSError):
            client.recv(1)
        os.kill(os.getpid(), signal.SIGKILL)

    status = 1
    try:
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        threading.Thread(target=end_with_client, daemon=True).start()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.chdir(folder)
        os.environ.update(environment)
        sys.argv, tempfile.tempdir = argv, None
        job.main()
        status = 0
    except SystemExit as stop:
        print(stop, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
            client.sendall(bytes([status]))
        os._exit(status)

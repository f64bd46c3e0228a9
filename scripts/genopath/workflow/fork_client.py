"""The start of every job. It imports little, since a fork server may take the job over."""

import json
import os
import signal
import socket
import sys

SOCKETS = "GENOPATH_FORK_SERVERS"  # in the environment: each short step's socket, as JSON


def main() -> None:
    address = json.loads(os.environ.get(SOCKETS, "{}")).get(sys.argv[2])
    with socket.socket(socket.AF_UNIX) as server:
        # A server's BLAS has one thread. If the server has gone, the job runs here.
        if address and os.environ.get("OMP_NUM_THREADS") == "1" and not server.connect_ex(address):
            sys.exit(_hand_over(server))
    from genopath.workflow import job

    job.main()


def _hand_over(server: socket.socket) -> int:
    """Have `server` run this command with these standard streams, and return its exit status."""
    socket.send_fds(server, [b"\0"], [0, 1, 2])
    server.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
    status = server.recv(1)
    return status[0] if status else 128 + signal.SIGKILL

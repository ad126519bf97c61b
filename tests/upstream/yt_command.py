"""The real `yt` command, loaded once and forked for each call: loading it takes twenty times as long as a call.

`python yt_command.py serve SOCKET` reads YT_PROXY and YT_TOKEN once, so no script can point it anywhere else.
`python yt_command.py call SOCKET ARGUMENT...` then stands for `yt ARGUMENT...`.
"""

import marshal
import os
import socket
import sys

_MESSAGE_BYTES = 1 << 17


def serve(listener, path):
    import signal

    from yt.cli import yt_binary
    from yt.wrapper import config, http_helpers

    http_helpers.lazy_import_requests()
    # Upstream's scripts make reads that read-only masters refuse, and the client would retry each for two minutes.
    config["proxy"]["retries"].update({"count": 4, "backoff": {"policy": "constant_time", "constant_time": 500}})
    parser = yt_binary._prepare_parser()
    yt_binary._prepare_parser = lambda: parser
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener.bind(path)
    listener.listen()
    while True:
        with listener.accept()[0] as caller:
            if os.fork() == 0:
                try:
                    _answer(caller, yt_binary.main)
                finally:
                    os._exit(0)


def _answer(caller, main):
    status = 1
    try:
        arguments, streams, _, _ = socket.recv_fds(caller, _MESSAGE_BYTES, 3)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        sys.argv = ["yt", *marshal.loads(arguments)]
        main()
        status = 0
    except SystemExit as stop:
        status = int(bool(stop.code))
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        caller.send(bytes([status]))


def call(server, path, *arguments):
    server.connect(path)
    socket.send_fds(server, [marshal.dumps(arguments)], [0, 1, 2])
    sys.exit(server.recv(1)[0])


if __name__ == "__main__":
    {"serve": serve, "call": call}[sys.argv[1]](socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET), *sys.argv[2:])

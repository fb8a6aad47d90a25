"""Runs the application on a socket."""

import socket
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path

import uvicorn

from tunekin.errors import TunekinError
from tunekin.library.core import Library
from tunekin.web.app import create_app
from tunekin.web.guard import Access
from tunekin.web.jobs import Jobs


class Server:
    """Listens from the moment it is made, so `url` can be opened before `run` is called."""

    def __init__(
        self, library: Library, host: str = "127.0.0.1", port: int = 0, names: Sequence[str] = ()
    ) -> None:
        self.library, self.jobs = library, Jobs()
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        self.access = Access.at(address, names if host == address else [*names, host])
        shown = socket.gethostname() if ip_address(address).is_unspecified else host
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}/"
        if self.access.token:
            self.url += f"?token={self.access.token}"
        config = uvicorn.Config(
            create_app(library, self.access, self.jobs),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            lifespan="off",
            ws="none",
        )
        self._server = _Uvicorn(config)

    def run(self, folders: Sequence[Path] = ()) -> None:
        """Serves, and meanwhile scans the folders, until Ctrl-C or `stop`."""
        try:
            if folders:
                self.jobs.start("scan", lambda tell: self.library.scan(*folders, progress=tell))
            self._server.run([self._socket])
        finally:
            self._socket.close()
            self.jobs.stop()

    def stop(self) -> None:
        """Makes `run` return. For another thread."""
        self._server.should_exit = True


class _Uvicorn(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A paused player holds its download open for ever, and uvicorn would wait for it.
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise TunekinError(
            f"Cannot listen on {host}, port {port} ({cause.partition(' (while')[0]}); "
            "choose another with --port or --host."
        ) from error
    # Connections inherit this. Without it, each small response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

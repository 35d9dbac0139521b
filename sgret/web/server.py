"""Listening on a socket, and serving an app there."""

import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from sgret.errors import InputError, cause

_USUAL_PORT = 8000
_MAX_REQUEST_BYTES = 1 << 18  # The longest query, with each character escaped.


def listen(host: str, port: int | None) -> socket.socket:
    """Return a listening socket. With no `port`, it has the usual one if that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host.strip():
        raise InputError("The host is empty. 0.0.0.0 listens on every address.")
    try:
        with suppress(OSError):
            if port is None:
                return socket.create_server((host, _USUAL_PORT), family=family)
        return socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError) as error:
        reason = cause(error).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port or _USUAL_PORT}: {reason}."
        ) from None


def address(listener: socket.socket) -> str:
    """Return the page's address on this machine."""
    host, port = listener.getsockname()[:2]
    host = "localhost" if ip_address(host).is_unspecified else host
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def is_private(listener: socket.socket) -> bool:
    """Say whether only this machine can connect."""
    return ip_address(listener.getsockname()[0]).is_loopback


def open_browser(url: str) -> None:
    """Open the page, unless the only browser would be one that takes over the terminal."""
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until interrupted."""
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        log_level="warning",
        http="h11",
        h11_max_incomplete_event_size=_MAX_REQUEST_BYTES,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(config).run([listener])

"""Where a home's server listens, and how the other commands find it."""

import errno
import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path

from filelock import FileLock, Timeout

from aqcast.errors import SettingsError
from aqcast.home import Home
from aqcast.store.files import replacing

PASSWORD = "PREFECT_SERVER_API_AUTH_STRING"
_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def permitted_ip(host: str, password: str | None) -> str:
    """The address to listen on. Whoever reaches the server can run code as this user, hence the password."""
    if password is not None and not all(password.partition(":")):
        raise SettingsError(f"{PASSWORD} must have the form user:password")
    try:
        ip = str(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)[0][4][0])
    except (socket.gaierror, UnicodeError):
        raise SettingsError(f"--host {host!r} is neither an IP address nor a known name") from None
    if password is None and not ip_address(ip).is_loopback:
        raise SettingsError(f"listening on {host} needs a password: set {PASSWORD} to user:password")
    return ip


def require_free(ip: str, port: int) -> None:
    try:
        socket.create_server((ip, port), family=socket.AF_INET6 if ":" in ip else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SettingsError(f"port {port} is in use: choose another with --port") from None
        raise SettingsError(f"cannot listen on {ip} port {port}: {error.strerror}") from None


def client_settings(ip: str, port: int, password: str | None) -> dict[str, str]:
    """The environment that points a Prefect client on this machine at the server."""
    ip = _LOOPBACK_OF_WILDCARD.get(ip, ip)
    url = f"http://[{ip}]:{port}" if ":" in ip else f"http://{ip}:{port}"
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), ip]))
    settings = {"PREFECT_API_URL": f"{url}/api", "PREFECT_UI_URL": url, "no_proxy": direct}
    return settings | ({"PREFECT_API_AUTH_STRING": password} if password else {})


@contextmanager
def announced(home: Home, settings: dict[str, str]) -> Iterator[None]:
    """Claim the home for one server. Enter this, and call `running_server`, only in the "server-start" turn."""
    if other := running_server(home):
        raise SettingsError(f"{home.path} is already being served, at {other['PREFECT_UI_URL']}")
    with _claim(home):
        with replacing(_record(home)) as draft:
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(settings), encoding="utf-8")
        try:
            yield
        finally:
            _record(home).unlink(missing_ok=True)


def running_server(home: Home) -> dict[str, str]:
    """The client settings of the home's server, or none. A killed server leaves its record, but not its lock."""
    try:
        with _claim(home).acquire(blocking=False):
            return {}
    except Timeout:
        try:
            return json.loads(_record(home).read_text(encoding="utf-8"))
        except FileNotFoundError:  # it is just stopping
            return {}


def _claim(home: Home) -> FileLock:
    return FileLock(home.locks / "serve.lock")


def _record(home: Home) -> Path:
    return home.prefect / "server.json"

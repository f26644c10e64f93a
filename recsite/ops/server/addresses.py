"""The socket that the site listens on, and the names it may then be reached by."""

import errno
import ipaddress
import socket

import ifaddr
from django.core.management import CommandError

EVERY_INTERFACE = ("0.0.0.0", "::")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048, dualstack_ipv6=host == "::")
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is already in use, perhaps by another Recsite. Stop that program, or choose "
                f"another port with --port {port + 1} (make run PORT={port + 1})."
            ) from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from None


def host_names(host: str) -> list[str]:
    """Give what browsers may put in the Host header, with the best one to hand out first."""
    names = _own_addresses(with_ipv6=host == "::") if host in EVERY_INTERFACE else []
    machine = socket.gethostname().lower()
    names += [host, machine, machine.partition(".")[0] + ".local"]
    return [f"[{name}]" if ":" in name else name for name in names]


def _own_addresses(with_ipv6: bool) -> list[str]:
    found = [
        ipaddress.ip_address(entry.ip if isinstance(entry.ip, str) else entry.ip[0])
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
        if entry.is_IPv4 or with_ipv6
    ]
    found.sort(key=lambda address: (address.is_loopback, address.is_link_local, address.version))
    return [str(address) for address in found]

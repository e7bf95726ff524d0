"""Telling this machine's own addresses from others."""

from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    """Such a host is never reached through the environment's proxy."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

"""Whom a proxy speaks for on the gRPC port. uvicorn does the same for the web port."""

from collections.abc import Iterable
from ipaddress import ip_address, ip_network

MOST_HOPS = 16
FORWARDING_HEADERS = "x-forwarded-for", "forwarded", "x-real-ip"
FORWARDED_IN_LOCAL_USE = (
    "this request came through a proxy, and the server is in local use, where everybody is trusted; "
    "name the proxy in --trusted-proxies, or set CHARKONI_SIGNING_KEY"
)


class Proxies:
    def __init__(self, trusted: Iterable[str]) -> None:
        self._trusted = [ip_network(network) for network in trusted]

    def client_of(self, peer: str, forwarded_for: str) -> str:
        """Each proxy appends the address that called it, so the last that is no proxy's is the client's."""
        client = peer
        for hop in reversed(forwarded_for.rsplit(",", MOST_HOPS)):
            try:
                if not any(ip_address(client) in network for network in self._trusted):
                    break
                client = str(ip_address(hop.strip()))
            except ValueError:
                break
        return client

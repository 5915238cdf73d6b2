"""Local use trusts every caller, so it must serve nobody who is not on this machine."""

from collections.abc import Mapping

from charkoni_server.base.settings import Settings
from charkoni_server.transport.proxies import FORWARDED_IN_LOCAL_USE, FORWARDING_HEADERS
from charkoni_server.transport.web import origins

_ADDED_BY_PROXIES = tuple(map(str.encode, FORWARDING_HEADERS))
_FROM_ANOTHER_SITE = (
    "this request came from another site's page, and the server is in local use, where everybody is trusted; "
    "name it in --allowed-origins"
)


def objection(settings: Settings, headers: Mapping[bytes, bytes]) -> str:
    """Why a request must be refused, or nothing."""
    if not settings.is_local:
        return ""
    if any(name in headers for name in _ADDED_BY_PROXIES):
        return FORWARDED_IN_LOCAL_USE
    # Any site can make its own name lead to this machine, and then looks like the server's own page.
    origin = headers.get(b"origin", b"").decode("latin-1")
    if origin and not (origins.is_localhost(origin) or origins.is_listed(settings, origin)):
        return _FROM_ANOTHER_SITE
    return ""

"""Structured logs. Pass facts as fields, `log.info("game set aside", extra={"game_id": ...})`,
and never a token, a seed or a whole request."""

import json
import logging
import time
from datetime import UTC, datetime

log = logging.getLogger("charkoni")

_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class Throttle:
    """Keeps a condition that lasts from filling the log."""

    def __init__(self, seconds: float = 30) -> None:
        self._seconds = seconds
        self._quiet_until: dict[str, float] = {}

    def allows(self, subject: str) -> bool:
        """`subject` must be one of a few fixed texts, since each is remembered."""
        now = time.monotonic()
        if now < self._quiet_until.get(subject, 0):
            return False
        self._quiet_until[subject] = now + self._seconds
        return True


def _fields(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES}


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **_fields(record),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        fields = (f"{name}={json.dumps(value, default=str)}" for name, value in _fields(record).items())
        return " ".join((self.formatTime(record, "%H:%M:%S"), record.levelname, record.message, *fields))


def configure(level: str, log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines() if log_format == "json" else _Text())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    log.setLevel(level.upper())

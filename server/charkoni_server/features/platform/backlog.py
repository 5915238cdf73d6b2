"""The undelivered webhooks in Redis. All keys share one slot, so that one script changes them together.

| key         | holds                                                                 |
|-------------|-----------------------------------------------------------------------|
| `bodies`    | each webhook's JSON, compressed                                       |
| `attempts`  | the `Attempts` of each that has failed                                |
| `due`       | when each is next sent; one that is being sent comes due again        |
| `failed`    | those that have failed, numbered in order                             |
| `given-up`  | those that are no longer retried, by when that was                    |
| `spare`     | all, in the order in which they are dropped when there is no room     |
| `delivered` | those just delivered, so that two replicas that announce one send one |
| `totals`    | the bytes held, and the last number in `failed`                       |
"""

import asyncio
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from prometheus_client import Counter, Gauge

from charkoni.v1.webhook_service_pb2 import FailedWebhook
from charkoni_server.base.settings import Settings
from charkoni_server.features.platform import bodies
from charkoni_server.features.platform_link import WebhookType
from charkoni_server.store.clock import Clock
from charkoni_server.store.lane import Argument
from charkoni_server.store.rewriting import hash_items
from charkoni_server.store.script import Script
from charkoni_server.store.store import Store

BACKLOG = Script(__file__, "backlog")
TAG = "webhooks"
TRIM_SECONDS = 5
REMEMBER_DELIVERED_MS = 30_000
KEEP_GIVEN_UP_MS = 7 * 86_400_000
_KEY_NAMES = ("bodies", "attempts", "due", "failed", "given-up", "spare", "delivered", "totals")
_PERISHABLE: tuple[WebhookType, ...] = ("turn.waiting", "game.started", "challenge.received")
_BAND = 10**13  # more than any time in milliseconds

UNDELIVERED = Gauge(
    "charkoni_webhooks_undelivered",
    "Webhooks that are new, failing or given_up. All replicas report the same.",
    ("state",),
)
HELD_BYTES = Gauge(
    "charkoni_webhook_backlog_bytes", "Bytes of undelivered webhooks, which `--webhook-backlog` limits."
)
DROPPED = Counter("charkoni_webhooks_dropped", "Undelivered webhooks deleted for want of room, or for age.")


class Attempts(NamedTuple):
    failures: int = 0
    first_failure_ms: int = 0
    last_error: str = ""

    @classmethod
    def decode(cls, stored: bytes | None) -> "Attempts":
        return cls(*json.loads(stored)) if stored else cls()


class Claimed(NamedTuple):
    webhook_id: str
    body: bytes
    attempts: Attempts


def _worth(webhook_type: WebhookType, now_ms: int) -> int:
    """The least goes first. In a long outage the latest lapses are of questions that nobody heard."""
    if webhook_type in _PERISHABLE:
        return now_ms
    return 2 * _BAND + (-now_ms if webhook_type == "request.lapsed" else now_ms)


def _unpacked(stored: bytes) -> bytes:
    """Empty for a damaged body."""
    try:
        return zlib.decompress(stored)
    except zlib.error:
        return b""


class Backlog:
    def __init__(self, settings: Settings, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._max_bytes = round(settings.webhook_backlog * 2**20)
        self._keys = [store.keys.tagged(TAG, name) for name in _KEY_NAMES]
        self._bodies, self._attempts, self._due, self._failed = self._keys[:4]

    async def add(self, webhook_id: str, webhook_type: WebhookType, body: bytes) -> None:
        worth = _worth(webhook_type, self._clock.now_ms())
        DROPPED.inc(await self._run("add", webhook_id, zlib.compress(body), worth, self._max_bytes))

    async def claim(self, count: int, lease_ms: int) -> list[Claimed]:
        return [
            Claimed(webhook_id.decode(), _unpacked(body), Attempts.decode(attempts))
            for webhook_id, body, attempts in await self._run("claim", count, lease_ms)
        ]

    async def note_delivery(self, webhook_id: str) -> None:
        await self._run("deliver", webhook_id, REMEMBER_DELIVERED_MS)

    async def note_failure(self, webhook_id: str, attempts: Attempts, retry_ms: int | None) -> None:
        await self._run("fail", webhook_id, json.dumps(attempts), retry_ms or "")

    async def resend(self, webhook_ids: Sequence[str]) -> int:
        return int(await self._run("resend", *webhook_ids))

    async def failed_ids(self, after: int, count: int) -> dict[str, int]:
        """The ids that follow a number, each with its own."""
        terms = f"({after}", "+inf", "BYSCORE", "LIMIT", 0, count, "WITHSCORES"
        reply = await self._store.call("ZRANGE", self._failed, *terms)
        return dict(zip(map(bytes.decode, reply[0::2]), map(int, reply[1::2]), strict=True))

    async def failed(self, webhook_id: str) -> FailedWebhook | None:
        stored, history, due_ms = await asyncio.gather(
            self._store.call("HGET", self._bodies, webhook_id),
            self._store.call("HGET", self._attempts, webhook_id),
            self._store.call("ZSCORE", self._due, webhook_id),
        )
        if not (stored and history):
            return None
        body, attempts = _unpacked(stored), Attempts.decode(history)
        webhook = FailedWebhook(
            webhook_id=webhook_id,
            attempt_count=attempts.failures,
            last_error=attempts.last_error,
            body=body.decode(),
        )
        if body:
            envelope = json.loads(body)
            webhook.type = envelope["type"]
            webhook.create_time.FromJsonString(envelope["timestamp"])
        if due_ms:
            webhook.next_attempt_time.FromMilliseconds(int(float(due_ms)))
        return webhook

    async def trim(self) -> None:
        expired, count, failed, given_up, size = await self._run("trim", KEEP_GIVEN_UP_MS)
        DROPPED.inc(expired)
        UNDELIVERED.labels("new").set(count - failed)
        UNDELIVERED.labels("failing").set(failed - given_up)
        UNDELIVERED.labels("given_up").set(given_up)
        HELD_BYTES.set(size)

    async def erase(self, player_id: str) -> None:
        async for webhook_id, stored in hash_items(self._store, self._bodies):
            body = _unpacked(stored)
            while (scrubbed := bodies.without_player(body, player_id)) != body:
                await self._run("rewrite", webhook_id, stored, zlib.compress(scrubbed))
                stored = await self._store.call("HGET", self._bodies, webhook_id) or b""
                body = _unpacked(stored)

    async def _run(self, action: str, *arguments: Argument) -> Any:
        return await self._store.run(BACKLOG, self._keys, action, self._clock.now_ms(), *arguments)

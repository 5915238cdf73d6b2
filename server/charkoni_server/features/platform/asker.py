"""Puts one question to the platform's hook, and keeps a slow hook or a flood from holding up the rest."""

import collections
from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.json_format import Parse, ParseError
from prometheus_client import Counter, Histogram

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni.v1.hook_service_pb2 import AskRequest, AskResponse
from charkoni_server.base.errors import ApiError
from charkoni_server.base.logs import Throttle, log
from charkoni_server.base.metrics import LATENCY_BUCKETS
from charkoni_server.base.settings import Settings
from charkoni_server.base.text import is_control
from charkoni_server.features.platform import bodies
from charkoni_server.features.platform.courier import Courier, PostError
from charkoni_server.identity.caller import Caller
from charkoni_server.identity.rates import Rate
from charkoni_server.store.store import Store

QUESTIONS_A_SECOND = 10
QUESTION_BURST = 200
MAX_REFUSAL_CHARACTERS = 300
RETRY_SECONDS = 1
PARTS_OF_ROOM = 4  # a call that waits for the hook is in progress, and moves need the other parts
CROWDED_SHARES = 32

QUESTIONS = Counter(
    "charkoni_hook_questions",
    "Questions to the hook: allowed, refused, failed, or shed because too many were waiting.",
    ("action", "outcome"),
)
LATENCY = Histogram("charkoni_hook_seconds", "How long the hook takes to answer.", buckets=LATENCY_BUCKETS)


def refusal(message: str = "") -> ApiError:
    printable = "".join(" " if is_control(letter) else letter for letter in message[:MAX_REFUSAL_CHARACTERS])
    return ApiError(ErrorReason.REFUSED_BY_PLATFORM, printable.strip() or "the platform does not allow this")


def _unavailable() -> ApiError:
    message = "the platform cannot be asked just now; try again"
    return ApiError(ErrorReason.HOOK_UNAVAILABLE, message, retry_after=RETRY_SECONDS)


def _parsed(body: bytes) -> AskResponse:
    try:
        answer = Parse(body, AskResponse(), ignore_unknown_fields=True)
    except (ParseError, UnicodeDecodeError):
        answer = AskResponse()
    if not answer.HasField("allow"):
        raise PostError('its answer is not JSON of the form {"allow": true}')
    return answer


class Asker:
    def __init__(self, settings: Settings, store: Store, courier: Courier) -> None:
        self._courier = courier
        self._room = max(1, settings.max_in_flight // PARTS_OF_ROOM)
        self._waiting_count = 0
        self._waiting: collections.Counter[str] = collections.Counter()  # by address
        self._is_limited = settings.rate_limit != 0 and not settings.is_local
        self._rate = Rate(store, "hook", QUESTIONS_A_SECOND, QUESTION_BURST)
        self._reports = Throttle()

    async def forget_idle(self) -> None:
        self._rate.forget_idle()

    async def spend(self, caller: Caller) -> None:
        """Count a question against its player. One with no token has only its address's rate."""
        if self._is_limited and caller.scopes:
            await self._rate.spend(caller.id)

    async def allowing(self, caller: Caller, question: AskRequest) -> AskResponse:
        """The platform's answer, if that is yes."""
        action, body = question.WhichOneof("action"), bodies.encoded(bodies.as_dict(question))
        if not self._has_room(caller.address):
            QUESTIONS.labels(action, "shed").inc()
            raise _unavailable()
        try:
            with self._waiting_from(caller.address), LATENCY.time():
                answer = _parsed(await self._courier.ask(question.question_id, body))
        except PostError as error:
            QUESTIONS.labels(action, "failed").inc()
            self._report(error)
            raise _unavailable() from None
        QUESTIONS.labels(action, "allowed" if answer.allow else "refused").inc()
        if not answer.allow:
            raise refusal(answer.message)
        return answer

    def _has_room(self, address: str) -> bool:
        """The second half of the room is for addresses that hold little of it."""
        if 2 * self._waiting_count < self._room:
            return True
        return self._waiting_count < self._room and self._waiting[address] <= self._room // CROWDED_SHARES

    @contextmanager
    def _waiting_from(self, address: str) -> Iterator[None]:
        self._waiting_count += 1
        self._waiting[address] += 1
        try:
            yield
        finally:
            self._waiting_count -= 1
            self._waiting[address] -= 1
            if not self._waiting[address]:
                del self._waiting[address]

    def _report(self, error: PostError) -> None:
        if self._reports.allows("failure"):
            log.warning("the hook failed, so players are refused", extra={"cause": str(error)})

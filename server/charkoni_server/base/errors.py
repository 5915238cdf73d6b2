"""Refusals: the contract's error reasons with their status codes."""

from google.protobuf.any_pb2 import Any
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from charkoni.v1.errors_pb2 import Error, ErrorReason

DOMAIN = "charkoni"
MAX_MESSAGE_BYTES = 1200  # a status travels in trailers, which clients cap at 8 KiB

_REASONS = {
    StatusCode.INVALID_ARGUMENT: """INVALID_FIELD LIMIT_EXCEEDED UNKNOWN_GAME_TYPE UNKNOWN_OPTION
        INVALID_RULES INVALID_POSITION UNKNOWN_BOT INVALID_CURSOR""",
    StatusCode.OUT_OF_RANGE: "CURSOR_EXPIRED",
    StatusCode.UNAUTHENTICATED: "TOKEN_MISSING TOKEN_INVALID TOKEN_EXPIRED TOKEN_REVOKED",
    StatusCode.PERMISSION_DENIED: """SCOPE_MISSING GUESTS_DISABLED GAME_PRIVATE NOT_SEATED NOT_HOST KICKED
        SILENCED BLOCKED SET_BY_SERVICE REFUSED_BY_PLATFORM NOT_FOR_PLAYERS POOL_CLOSED BANNED
        NOT_ORGANISER NOT_ADMITTED""",
    StatusCode.NOT_FOUND: """GAME_NOT_FOUND INVITE_NOT_FOUND TICKET_NOT_FOUND PARTY_NOT_FOUND RESULT_NOT_FOUND
        WEBHOOK_NOT_FOUND CHALLENGE_NOT_FOUND REPORT_NOT_FOUND
        LADDER_NOT_FOUND SEASON_NOT_FOUND
        TOURNAMENT_NOT_FOUND ENTRANT_NOT_FOUND""",
    StatusCode.ALREADY_EXISTS: "ALREADY_QUEUED ALREADY_LINKED BOT_NAME_TAKEN ALREADY_ENTERED LADDER_EXISTS",
    StatusCode.ABORTED: "STALE_VERSION CONTENTION",
    StatusCode.FAILED_PRECONDITION: """NOT_YOUR_TURN MUST_ROLL MUST_MOVE UNKNOWN_ACTION GAME_NOT_STARTED
        GAME_ALREADY_STARTED GAME_FINISHED GAME_NOT_FINISHED SEAT_PLAYED_BY_BOT SEAT_RESIGNED NO_BOT_SEATED
        SEAT_OUT_OF_TIME PLAYER_PRESENT PLAYER_BANNED
        ENTROPY_CLOSED ENTROPY_WANTED GAME_RATED TOO_MANY_CHANGES ROOM_FULL SEAT_TAKEN PLAYERS_NOT_READY
        TICKET_MATCHED PARTY_FULL FEATURE_DISABLED SEASON_FROZEN REMATCH_DECLINED NO_REMATCH_OFFERED
        CHALLENGE_ENDED LINK_CONFLICT
        REGISTRATION_CLOSED TOURNAMENT_FULL TOURNAMENT_ENDED""",
    StatusCode.DATA_LOSS: "GAME_DAMAGED TOURNAMENT_DAMAGED",
    StatusCode.RESOURCE_EXHAUSTED: """RATE_LIMITED TOO_MANY_GAMES TOO_MANY_STREAMS SERVER_BUSY
        REQUEST_TOO_LARGE TOO_MUCH_STORED
        TOO_MANY_TOURNAMENTS""",
    StatusCode.UNAVAILABLE: """SHUTTING_DOWN STREAM_TOO_OLD STORE_UNAVAILABLE KEYS_UNAVAILABLE
        STORED_BY_NEWER_RELEASE HOOK_UNAVAILABLE""",
    StatusCode.INTERNAL: "INTERNAL_ERROR",
}
STATUS_CODES = {ErrorReason.Value(name): code for code, names in _REASONS.items() for name in names.split()}


class StartupError(Exception):
    """The server cannot start. The message is one line for its operator."""


class ApiError(Exception):
    """A refusal to send to the caller. Keyword arguments become the `ErrorInfo` metadata."""

    def __init__(
        self, reason: ErrorReason.ValueType, message: str, *, retry_after: float = 0, **metadata: object
    ) -> None:
        self.message = message.encode()[:MAX_MESSAGE_BYTES].decode(errors="ignore")
        super().__init__(self.message)
        self.reason = reason
        self.code = STATUS_CODES[reason]
        self.retry_after = retry_after
        self.metadata = {key: str(value) for key, value in metadata.items()}

    def without_frames(self) -> "ApiError":
        """For whoever sends it. Its frames keep the request, often in a cycle."""
        self.__context__ = None
        return self.with_traceback(None)

    def in_stream(self) -> Error:
        error = Error(
            code=self.code.value[0], reason=self.reason, message=self.message, metadata=self.metadata
        )
        if self.retry_after:
            error.retry_delay.FromNanoseconds(round(self.retry_after * 1e9))
        return error

    def status(self) -> status_pb2.Status:
        info = Any()
        info.Pack(
            error_details_pb2.ErrorInfo(
                reason=ErrorReason.Name(self.reason), domain=DOMAIN, metadata=self.metadata
            )
        )
        status = status_pb2.Status(code=self.code.value[0], message=self.message, details=[info])
        if self.retry_after:
            status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=self.in_stream().retry_delay))
        return status


def contention(what: str) -> ApiError:
    """For a change that lost every race with others, however often it was tried."""
    return ApiError(ErrorReason.CONTENTION, f"{what} kept changing; try again", retry_after=0.1)

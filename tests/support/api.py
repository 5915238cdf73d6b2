"""Calls a server over plain gRPC, with none of the SDK's retries."""

import asyncio
import importlib
import pkgutil
import secrets
import time
from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2

import charkoni.v1
from charkoni.v1.state_pb2 import Expected
from charkoni_server.identity.tokens import sign

SIGNING_KEY = "a signing key for the tests and nothing else"
ME = {"caller": True}
OPEN = {}
METHODS = {
    method.name: method
    for module in pkgutil.iter_modules(charkoni.v1.__path__)
    if module.name.endswith("_service_pb2")
    for service in importlib.import_module(f"charkoni.v1.{module.name}").DESCRIPTOR.services_by_name.values()
    if service.name != "HookService"  # a platform serves that one
    for method in service.methods
}


def token_for(player_id, *scopes, name="", seconds=3600):
    return sign(SIGNING_KEY.encode(), player_id, scopes or ["player"], seconds, name)


class Api:
    """`await api.Roll(game_id=..., version=...)` calls the method of that name with those fields."""

    def __init__(self, channel, player_id="", token="", forwarded_for=""):
        self.channel = channel
        self.id = player_id
        self.token = token
        self.forwarded_for = forwarded_for  # the address that a trusted proxy would pass on

    def caller(self, *scopes, name="", player_id=None, seconds=3600, forwarded_for=""):
        """Somebody new on the same connection: a player, unless scopes are given."""
        player_id = player_id or f"player-{secrets.token_hex(6)}"
        return Api(
            self.channel, player_id, token_for(player_id, *scopes, name=name, seconds=seconds), forwarded_for
        )

    def via(self, other):
        """The same caller on another's connection, and so on its replica."""
        return Api(other.channel, self.id, self.token, self.forwarded_for)

    def __getattr__(self, name):
        method = METHODS[name]
        request_type, response_type = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
        kind = (
            "stream_stream"
            if method.client_streaming
            else "unary_stream"
            if method.server_streaming
            else "unary_unary"
        )
        call = getattr(self.channel, kind)(
            f"/{method.containing_service.full_name}/{name}",
            request_type.SerializeToString,
            response_type.FromString,
        )
        metadata = [("authorization", f"Bearer {self.token}")] if self.token else []
        if self.forwarded_for:
            metadata.append(("x-forwarded-for", self.forwarded_for))
        if method.client_streaming:
            return lambda: call(metadata=metadata)
        return lambda request=None, **fields: call(request or request_type(**fields), metadata=metadata)

    async def new_game(self, *seats, game_type="parchis", options=(), steps=None, **fields):
        """A game with no pauses. A seat is `ME`, `OPEN`, a bot's name, a reserved `Api` or a dict."""
        seats = [
            {"bot": seat}
            if isinstance(seat, str)
            else {"player_id": seat.id}
            if isinstance(seat, Api)
            else seat
            for seat in seats or (ME, ME)
        ]
        if steps is not None:
            fields["start_position"] = {"seats": [{"steps": row} for row in steps]}
        options = {"pace": seconds(0), "start_wait": seconds(0), **dict(options)}
        return await self.CreateGame(game_type=game_type, seats=seats, options=options, **fields)

    async def step(self, at, **fields):
        """Roll, or take the first action, in answer to a `Game` or `GameUpdate`."""
        fields = {"game_id": at.game_id, "version": at.version, **fields}
        if at.state.expected == Expected.EXPECTED_ROLL:
            return await self.Roll(**fields)
        return await self.Move(action_id=at.state.actions[0].id, **fields)

    async def step_until(self, at, is_reached):
        """Play every seat until the update in hand passes the test."""
        while not is_reached(at):
            at = await self.step(at)
        return at

    async def play_out(self, at):
        """Play every seat to the end, and give the finished `Game`."""
        await self.step_until(at, lambda at: not at.state.expected)
        return await self.GetGame(game_id=at.game_id)

    async def updates(self, game_id, cursor=""):
        call = self.WatchGame(game_id=game_id, cursor=cursor)
        try:
            async for response in call:
                if response.HasField("update"):
                    yield response.update
        finally:
            call.cancel()

    async def finished(self, game_id):
        """Wait for the game to end."""
        async for _ in self.updates(game_id):
            pass
        return await self.GetGame(game_id=game_id)

    async def log(self, game_id):
        updates, token = [], "0"
        while token:
            page = await self.ListEvents(game_id=game_id, page_size=200, page_token=token)
            updates += page.updates
            token = page.next_page_token
        return updates


def seconds(count):
    return timedelta(seconds=count)


def refusal(error):
    """A failed call's code, reason, message, metadata and retry delay."""
    info, retry = error_details_pb2.ErrorInfo(), error_details_pb2.RetryInfo()
    blob = dict(tuple(error.trailing_metadata() or ())).get("grpc-status-details-bin", b"")
    for detail in status_pb2.Status.FromString(blob).details:
        detail.Unpack(info) or detail.Unpack(retry)
    return SimpleNamespace(
        code=error.code(),
        reason=info.reason,
        message=error.details(),
        metadata=dict(info.metadata),
        retry_after=retry.retry_delay.ToTimedelta().total_seconds(),
    )


@contextmanager
def refused(reason):
    """Expect the block to fail for this reason. Afterwards the value holds the `refusal`."""
    outcome = SimpleNamespace()
    with pytest.raises(grpc.aio.AioRpcError) as caught:
        yield outcome
    vars(outcome).update(vars(refusal(caught.value)))
    assert outcome.reason == reason, outcome


async def eventually(check, patience=30):
    """Await `check()` until it gives something true, and return that."""
    give_up = time.monotonic() + patience
    while not (outcome := await check()):
        assert time.monotonic() < give_up, "it never happened"
        await asyncio.sleep(0.02)
    return outcome

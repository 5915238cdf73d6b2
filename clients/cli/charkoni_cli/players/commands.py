"""The command lines of `charkoni inbox`, `challenge`, `block`, `report` and `link`."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from charkoni_cli.flags import DEFAULT_SERVER, read_rules, refuse
from charkoni_cli.players.signing_in import GuestNumber, Server, SignIn, Tls, TlsCa, Token
from charkoni_cli.terminal import fail, listed, say
from charkoni_engine.options import fold

if TYPE_CHECKING:
    from charkoni.v1.player_pb2 import Challenge
    from charkoni.v1.player_service_pb2 import ChallengeSeat
    from charkoni_client import Client

FOLLOW_RETRY_SECONDS = 60
REASONS = "abuse", "name", "cheating", "stalling", "other"


def inbox(
    follow: Annotated[bool, typer.Option("--follow", help="Keep waiting for more.")] = False,
    server: Server = DEFAULT_SERVER,
    token: Token = "",
    guest: GuestNumber = 0,
    tls: Tls = False,
    tls_ca: TlsCa = None,
) -> None:
    """Show your id, and the turns, matches, challenges and rematches that wait for you."""
    from charkoni_cli.players.telling import tell_item

    sign_in = SignIn(server, token, guest, tls, tls_ca)
    with sign_in.client() as client:
        own_id = client.get_caller().player_id
        first = client.get_inbox()
    say(f"You are {own_id}.")
    for item in first.items:
        tell_item(item, own_id, sign_in)
    if follow:
        with sign_in.client(retry_for=FOLLOW_RETRY_SECONDS) as client:
            for news in client.watch_inbox(cursor=first.cursor):
                if news.has_gap:
                    say("Your inbox was full, so some older items were dropped.")
                for item in news.items:
                    tell_item(item, own_id, sign_in)
    elif not first.items:
        say("Nothing waits for you.")


def challenge(
    game: Annotated[str, typer.Argument(metavar="GAME", help="`charkoni rules` lists the games.")] = "",
    players: Annotated[
        list[str] | None, typer.Argument(metavar="PLAYER...", help="Ids, as `charkoni inbox` shows them.")
    ] = None,
    rule: Annotated[list[str] | None, typer.Option(metavar="K=V", help="A house rule.")] = None,
    preset: Annotated[str, typer.Option(metavar="NAME", help="A set of house rules.")] = "",
    turn_timer: Annotated[
        int, typer.Option(metavar="SECONDS", help="The time for each roll and move.", min=0, max=604_800)
    ] = 0,
    rated: Annotated[bool, typer.Option("--rated", help="Ask that it count on a ladder.")] = False,
    wait: Annotated[
        int, typer.Option(metavar="SECONDS", help="How long the challenge stands.", min=1, max=86_400)
    ] = 600,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The name that others see.")] = "",
    accept: Annotated[str, typer.Option(metavar="ID", help="Accept a challenge.")] = "",
    decline: Annotated[str, typer.Option(metavar="ID", help="Decline a challenge.")] = "",
    withdraw: Annotated[str, typer.Option(metavar="ID", help="Take back a challenge of yours.")] = "",
    server: Server = DEFAULT_SERVER,
    token: Token = "",
    guest: GuestNumber = 0,
    tls: Tls = False,
    tls_ca: TlsCa = None,
) -> None:
    """Challenge players to a game, or answer a challenge. With no argument, list those that are pending."""
    from charkoni.v1.game_pb2 import GameOptions
    from charkoni.v1.player_service_pb2 import ChallengeSeat
    from charkoni_cli.players.telling import tell_challenge
    from charkoni_client import seconds

    ways = {"a game": game, "--accept": accept, "--decline": decline, "--withdraw": withdraw}
    if len(chosen := [way for way, value in ways.items() if value]) > 1:
        refuse(f"{chosen[0]} and {chosen[1]} do not go together")
    if game and not players:
        refuse("name who is challenged, as in `charkoni challenge ludo PLAYER`")
    rules, sign_in = read_rules(rule or []), SignIn(server, token, guest, tls, tls_ca)
    with sign_in.client(accept or decline or withdraw) as client:
        seat = ChallengeSeat(display_name=name or ("" if token else sign_in.remembered().name))
        if game:
            found = [
                client.create_challenge(
                    player_ids=players,
                    game_type=game,
                    rules=rules,
                    preset=preset,
                    options=GameOptions(turn_timeout=seconds(turn_timer), rated=rated),
                    wait=seconds(wait),
                    seat=seat,
                )
            ]
        else:
            found = _answered(client, accept, decline, withdraw, seat)
        own_id = client.get_caller().player_id
    for one in found:
        tell_challenge(one, own_id, sign_in)
    if not found:
        say("No challenge is pending.")


def _answered(
    client: "Client", accept: str, decline: str, withdraw: str, seat: "ChallengeSeat"
) -> "list[Challenge]":
    if accept:
        return [client.accept_challenge(game_id=accept, seat=seat)]
    if decline:
        return [client.decline_challenge(game_id=decline)]
    if withdraw:
        return [client.withdraw_challenge(game_id=withdraw)]
    return list(client.list_challenges())


def block(
    player: Annotated[str, typer.Argument(metavar="PLAYER", help="An id or, with --game, a name.")] = "",
    game: Annotated[str, typer.Option(metavar="ID", help="The game in which they had that name.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Lift the block.")] = False,
    server: Server = DEFAULT_SERVER,
    token: Token = "",
    guest: GuestNumber = 0,
    tls: Tls = False,
    tls_ca: TlsCa = None,
) -> None:
    """Block a player's challenges, messages and voice. With no argument, list your blocks."""
    if (undo or game) and not player.strip():
        refuse("name a player")
    with SignIn(server, token, guest, tls, tls_ca).client(game) as client:
        player_id = _meant(client, game, player) if game else player.strip()
        if undo:
            client.unblock_player(player_id=player_id)
            return say(f"{player_id} is not blocked.")
        blocks = [client.block_player(player_id=player_id)] if player_id else list(client.list_blocks())
    for one in blocks:
        say(f"{one.player_id} is blocked{', in the queue too' * one.counts_in_queue}.")
    if not blocks:
        say("You have blocked nobody.")


def report(
    game: Annotated[str, typer.Argument(metavar="GAME_ID", help="The game in which it happened.")],
    player: Annotated[str, typer.Argument(metavar="PLAYER", help="Their name in that game, or their id.")],
    reason: Annotated[str, typer.Option(metavar="WORD", help=f"One of {', '.join(REASONS)}.")],
    comment: Annotated[str, typer.Option(metavar="TEXT", help="What happened.")] = "",
    server: Server = DEFAULT_SERVER,
    token: Token = "",
    guest: GuestNumber = 0,
    tls: Tls = False,
    tls_ca: TlsCa = None,
) -> None:
    """Report a player to the server's admins, with the game and its chat as evidence."""
    from charkoni.v1.player_pb2 import ReportReason

    if (word := reason.strip().lower()) not in REASONS:
        refuse(f"--reason takes one of {', '.join(REASONS)}, not {reason!r}")
    with SignIn(server, token, guest, tls, tls_ca).client(game) as client:
        player_id = _meant(client, game, player)
        known = ReportReason.Value(f"REPORT_REASON_{word.upper()}")
        filed = client.create_report(game_id=game, player_id=player_id, reason=known, comment=comment)
    say(f"Report {filed.report_id} about {filed.player_id} is with the admins.")


def link(
    token: Annotated[str, typer.Option(metavar="JWT", help="Your account's token.", envvar="CHARKONI_TOKEN")],
    server: Server = DEFAULT_SERVER,
    guest: GuestNumber = 0,
    tls: Tls = False,
    tls_ca: TlsCa = None,
) -> None:
    """Give a remembered guest's games, ratings and history to your account. It cannot be undone."""
    sign_in = SignIn(server, token, guest, tls, tls_ca)
    memory = sign_in.remembered()
    if memory.guest is None:
        fail(f"guest {memory.number} has not played on this server")
    with sign_in.client() as client:
        made = client.link_guest(guest_token=memory.guest.renewal_token)
    say(f"{made.guest_id} is now {made.player_id}. Give --token from now on.")


def _meant(client: "Client", game_id: str, typed: str) -> str:
    """The id of the other player who has this name in the game. Any other text is taken for an id."""
    from charkoni_client import PermissionDeniedError

    seats, own_id = [], client.get_caller().player_id
    with suppress(PermissionDeniedError):  # a private room that the caller has left
        seats = [
            seat for seat in client.get_game(game_id=game_id).seats if seat.player_id not in ("", own_id)
        ]
    if any(seat.player_id == typed.strip() for seat in seats):
        return typed.strip()
    named = sorted({seat.player_id for seat in seats if _as_typed(seat.display_name) == _as_typed(typed)})
    if len(named) > 1:
        fail(f"{listed(named)} have that name; give one of those ids")
    return named[0] if named else typed.strip()


def _as_typed(name: str) -> str:
    return fold(name) or name.strip()  # a name of symbols alone folds to nothing

"""Every method of every service. The protos say what each one does."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from charkoni.v1 import admin_service_pb2 as admin
from charkoni.v1 import arena_service_pb2 as arena
from charkoni.v1 import auth_service_pb2 as auth
from charkoni.v1 import bot_service_pb2 as bots
from charkoni.v1 import catalog_service_pb2 as catalog
from charkoni.v1 import chat_service_pb2 as chat
from charkoni.v1 import game_service_pb2 as games
from charkoni.v1 import ladder_service_pb2 as ladders
from charkoni.v1 import lobby_service_pb2 as lobby
from charkoni.v1 import matchmaking_service_pb2 as queues
from charkoni.v1 import moderation_service_pb2 as moderation
from charkoni.v1 import player_service_pb2 as players
from charkoni.v1 import result_service_pb2 as results
from charkoni.v1 import tournament_service_pb2 as tournaments
from charkoni.v1 import webhook_service_pb2 as webhook
from charkoni.v1.board_pb2 import Board
from charkoni.v1.events_pb2 import GameUpdate
from charkoni.v1.export_pb2 import GameExport
from charkoni.v1.game_pb2 import Game
from charkoni.v1.ladder_pb2 import Ladder
from charkoni.v1.player_pb2 import Block, Challenge, Inbox, Link, Report
from charkoni.v1.review_pb2 import GameReview
from charkoni.v1.tournament_pb2 import Entrant, Tournament
from charkoni_client import _entropy
from charkoni_client._connection import Connection
from charkoni_client._flavours import Call, Flow, P
from charkoni_client._methods import if_set, paged, rolling, streamed, unary
from charkoni_client._outside_bot import serve_bot


def _after_update(request: games.WatchGameRequest, message: games.WatchGameResponse) -> None:
    request.cursor = message.update.cursor or request.cursor


def _after_message(
    request: chat.WatchChatRequest | results.WatchResultsRequest | players.WatchInboxRequest,
    message: chat.WatchChatResponse | results.WatchResultsResponse | Inbox,
) -> None:
    request.cursor = message.cursor


def _unless_heartbeat(message: chat.WatchChatResponse) -> list[chat.WatchChatResponse]:
    return [message] if message.messages or message.signals or message.HasField("presence") else []


def _if_inbox_news(inbox: Inbox) -> list[Inbox]:
    return [inbox] if inbox.items or inbox.has_gap else []


def _same_ticket(request: queues.WatchTicketRequest, message: queues.WatchTicketResponse) -> None:
    request.ticket_id = message.ticket.ticket_id or request.ticket_id


def _adding_entropy(watch: Flow[P, GameUpdate]) -> Flow[P, GameUpdate]:
    async def flow(
        connection: Connection, /, *args: P.args, **fields: P.kwargs
    ) -> AsyncGenerator[GameUpdate, None]:
        async with aclosing(watch.function(connection, *args, **fields)) as updates:
            async for update in updates:
                if _entropy.has_unused_reseed(update):
                    await _entropy.add_to_reseed(connection, update)
                yield update

    return Flow(flow)


def _each_game_once(run: Flow[P, arena.RunArenaResponse]) -> Flow[P, arena.RunArenaResponse]:
    """A run that is retried plays the same games again from the first."""

    async def flow(
        connection: Connection, /, *args: P.args, **fields: P.kwargs
    ) -> AsyncGenerator[arena.RunArenaResponse, None]:
        told = -1
        async with aclosing(run.function(connection, *args, **fields)) as messages:
            async for message in messages:
                if message.report.game_count > told:
                    del message.records[: sum(record.number < told for record in message.records)]
                    told = message.report.game_count
                    yield message

    return Flow(flow)


class Services:
    list_game_types = paged(
        catalog.ListGameTypesRequest, catalog.ListGameTypesResponse, lambda page: page.game_types
    )
    get_board = unary(catalog.GetBoardRequest, Board)
    get_phrases = unary(catalog.GetPhrasesRequest, catalog.Phrasebook)

    create_guest = unary(auth.CreateGuestRequest, auth.Guest)
    renew_guest = unary(auth.RenewGuestRequest, auth.Guest)
    get_caller = unary(auth.GetCallerRequest, auth.Caller)

    create_game = unary(games.CreateGameRequest, Game)
    get_game = unary(games.GetGameRequest, Game)
    list_games = paged(games.ListGamesRequest, games.ListGamesResponse, lambda page: page.games)
    roll = rolling(games.RollRequest, GameUpdate)
    move = unary(games.MoveRequest, GameUpdate)
    resign = unary(games.ResignRequest, Game)
    add_entropy = unary(games.AddEntropyRequest, Game)
    update_seat = unary(games.UpdateSeatRequest, Game)
    watch_game = _adding_entropy(
        streamed(
            games.WatchGameRequest, games.WatchGameResponse, lambda one: if_set(one.update), _after_update
        )
    )
    list_events = paged(games.ListEventsRequest, games.ListEventsResponse, lambda page: page.updates)
    export_game = unary(games.ExportGameRequest, GameExport)
    review_game = unary(games.ReviewGameRequest, GameReview)

    list_bots = paged(bots.ListBotsRequest, bots.ListBotsResponse, lambda page: page.bots)
    seat_bot = unary(bots.SeatBotRequest, Game)
    unseat_bot = unary(bots.UnseatBotRequest, Game)
    get_hints = unary(bots.GetHintsRequest, bots.Hints)
    serve_bot = Call(serve_bot)

    run_arena = _each_game_once(streamed(arena.RunArenaRequest, arena.RunArenaResponse, lambda one: [one]))

    look_up_room = unary(lobby.LookUpRoomRequest, Game)
    list_rooms = paged(lobby.ListRoomsRequest, lobby.ListRoomsResponse, lambda page: page.rooms)
    join_room = unary(lobby.JoinRoomRequest, Game)
    leave_room = unary(lobby.LeaveRoomRequest, Game)
    change_seat = unary(lobby.ChangeSeatRequest, Game)
    set_ready = unary(lobby.SetReadyRequest, Game)
    start_game = unary(lobby.StartGameRequest, Game)
    kick_player = unary(lobby.KickPlayerRequest, Game)
    rematch = unary(lobby.RematchRequest, Game)
    decline_rematch = unary(lobby.DeclineRematchRequest, Game)
    watch_rematch = streamed(
        lobby.WatchRematchRequest, lobby.WatchRematchResponse, lambda one: if_set(one.game)
    )

    create_ticket = unary(queues.CreateTicketRequest, queues.Ticket)
    join_party = unary(queues.JoinPartyRequest, queues.Ticket)
    get_ticket = unary(queues.GetTicketRequest, queues.Ticket)
    watch_ticket = streamed(
        queues.WatchTicketRequest, queues.WatchTicketResponse, lambda one: if_set(one.ticket), _same_ticket
    )
    cancel_ticket = unary(queues.CancelTicketRequest, queues.Ticket)

    list_results = paged(results.ListResultsRequest, results.ListResultsResponse, lambda page: page.results)
    watch_results = streamed(
        results.WatchResultsRequest, results.WatchResultsResponse, lambda one: one.results, _after_message
    )
    get_result = unary(results.GetResultRequest, results.GameResult)
    list_player_results = paged(
        results.ListPlayerResultsRequest, results.ListPlayerResultsResponse, lambda page: page.results
    )
    get_rating = unary(results.GetRatingRequest, results.Rating)
    list_leaderboard = paged(
        results.ListLeaderboardRequest, results.ListLeaderboardResponse, lambda page: page.ratings
    )
    get_player_totals = unary(results.GetPlayerTotalsRequest, results.PlayerTotals)

    list_ladders = paged(ladders.ListLaddersRequest, ladders.ListLaddersResponse, lambda page: page.ladders)
    get_ladder = unary(ladders.GetLadderRequest, Ladder)
    list_seasons = paged(ladders.ListSeasonsRequest, ladders.ListSeasonsResponse, lambda page: page.seasons)
    create_ladder = unary(ladders.CreateLadderRequest, Ladder)
    update_ladder = unary(ladders.UpdateLadderRequest, Ladder)
    delete_ladder = unary(ladders.DeleteLadderRequest, ladders.DeleteLadderResponse)
    correct_rating = unary(ladders.CorrectRatingRequest, results.Rating)

    create_tournament = unary(tournaments.CreateTournamentRequest, Tournament)
    get_tournament = unary(tournaments.GetTournamentRequest, Tournament)
    list_tournaments = paged(
        tournaments.ListTournamentsRequest, tournaments.ListTournamentsResponse, lambda page: page.tournaments
    )
    start_tournament = unary(tournaments.StartTournamentRequest, Tournament)
    cancel_tournament = unary(tournaments.CancelTournamentRequest, Tournament)
    enter_tournament = unary(tournaments.EnterTournamentRequest, Entrant)
    withdraw_entrant = unary(tournaments.WithdrawEntrantRequest, Entrant)
    get_entrant = unary(tournaments.GetEntrantRequest, Entrant)
    list_entrants = paged(
        tournaments.ListEntrantsRequest, tournaments.ListEntrantsResponse, lambda page: page.entrants
    )
    list_standings = paged(
        tournaments.ListStandingsRequest, tournaments.ListStandingsResponse, lambda page: page.entrants
    )
    list_tables = paged(
        tournaments.ListTablesRequest, tournaments.ListTablesResponse, lambda page: page.tables
    )
    watch_tournament = streamed(
        tournaments.WatchTournamentRequest,
        tournaments.WatchTournamentResponse,
        lambda one: [one] if one.HasField("tournament") else [],
    )

    send_message = unary(chat.SendMessageRequest, chat.ChatMessage)
    list_messages = paged(chat.ListMessagesRequest, chat.ListMessagesResponse, lambda page: page.messages)
    watch_chat = streamed(chat.WatchChatRequest, chat.WatchChatResponse, _unless_heartbeat, _after_message)
    get_presence = unary(chat.GetPresenceRequest, chat.Presence)
    mute_player = unary(chat.MutePlayerRequest, chat.MutePlayerResponse)
    silence_player = unary(chat.SilencePlayerRequest, chat.SilencePlayerResponse)
    send_signal = unary(chat.SendSignalRequest, chat.SendSignalResponse)
    get_ice_servers = unary(chat.GetIceServersRequest, chat.IceServers)

    get_inbox = unary(players.GetInboxRequest, Inbox)
    watch_inbox = streamed(players.WatchInboxRequest, Inbox, _if_inbox_news, _after_message)
    create_challenge = unary(players.CreateChallengeRequest, Challenge)
    get_challenge = unary(players.GetChallengeRequest, Challenge)
    list_challenges = paged(
        players.ListChallengesRequest, players.ListChallengesResponse, lambda page: page.challenges
    )
    accept_challenge = unary(players.AcceptChallengeRequest, Challenge)
    decline_challenge = unary(players.DeclineChallengeRequest, Challenge)
    withdraw_challenge = unary(players.WithdrawChallengeRequest, Challenge)
    block_player = unary(players.BlockPlayerRequest, Block)
    unblock_player = unary(players.UnblockPlayerRequest, players.UnblockPlayerResponse)
    list_blocks = paged(players.ListBlocksRequest, players.ListBlocksResponse, lambda page: page.blocks)
    create_report = unary(players.CreateReportRequest, Report)
    list_reports = paged(players.ListReportsRequest, players.ListReportsResponse, lambda page: page.reports)
    get_report = unary(players.GetReportRequest, Report)
    close_report = unary(players.CloseReportRequest, Report)
    link_guest = unary(players.LinkGuestRequest, Link)

    inspect_game = unary(admin.InspectGameRequest, admin.GameInspection)
    abort_game = unary(admin.AbortGameRequest, Game)
    list_damaged_games = paged(
        admin.ListDamagedGamesRequest, admin.ListDamagedGamesResponse, lambda page: page.game_ids
    )
    delete_damaged_game = unary(admin.DeleteDamagedGameRequest, admin.DeleteDamagedGameResponse)
    erase_player = unary(admin.ErasePlayerRequest, admin.ErasePlayerResponse)
    list_failed_webhooks = paged(
        webhook.ListFailedWebhooksRequest, webhook.ListFailedWebhooksResponse, lambda page: page.webhooks
    )
    resend_webhooks = unary(webhook.ResendWebhooksRequest, webhook.ResendWebhooksResponse)
    list_player_games = paged(
        admin.ListPlayerGamesRequest, admin.ListPlayerGamesResponse, lambda page: page.games
    )
    list_admin_actions = paged(
        admin.ListAdminActionsRequest, admin.ListAdminActionsResponse, lambda page: page.actions
    )

    ban_player = unary(moderation.BanPlayerRequest, moderation.Restriction)
    lift_ban = unary(moderation.LiftBanRequest, moderation.Restriction)
    revoke_tokens = unary(moderation.RevokeTokensRequest, moderation.Restriction)
    get_restriction = unary(moderation.GetRestrictionRequest, moderation.Restriction)
    list_bans = paged(moderation.ListBansRequest, moderation.ListBansResponse, lambda page: page.restrictions)

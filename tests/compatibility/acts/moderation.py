"""Bans, a revoked token, reports, a silenced player, an erased one, and the log of what the admin did."""

from unittest.mock import patch

from charkoni_server.features.players import reports
from tests.compatibility.scene import CENTURY_SECONDS, LIFE_SECONDS
from tests.support.api import seconds


async def fill(scene):
    await _restrictions(scene)
    await _reports(scene)
    await _erasure(scene)
    scene.ask("admin", "ListAdminActions")
    scene.ask("admin", "ListAdminActions", player_id="forgotten")


async def _restrictions(scene):
    admin = scene.people["admin"]
    scene.facts["revoked_token"] = scene.server.caller(player_id="robbed", seconds=CENTURY_SECONDS).token
    await admin.RevokeTokens(player_id="robbed")
    await admin.BanPlayer(player_id="cheat", reason="Trampas", request_id="ban")
    await admin.BanPlayer(player_id="hothead", duration=seconds(LIFE_SECONDS))
    for player_id in ("robbed", "cheat"):
        scene.ask("admin", "GetRestriction", player_id=player_id)
    scene.ask("admin", "ListBans", lapses=True)


async def _reports(scene):
    admin, dee, eli = (scene.people[name] for name in ("admin", "dee", "eli"))
    game = await scene.people["platform"].new_game(dee, eli, game_type="ludo")
    about = {"game_id": game.game_id}
    await eli.SendMessage(**about, text="¡Tramposa!")
    await admin.SilencePlayer(**about, player_id="eli")
    with patch.object(reports, "KEEP_MS", 1000 * CENTURY_SECONDS):
        pending = await dee.CreateReport(
            **about, player_id="eli", reason="REPORT_REASON_ABUSE", comment="Rude"
        )
        closed = await eli.CreateReport(**about, player_id="dee", reason="REPORT_REASON_CHEATING")
    await admin.CloseReport(report_id=closed.report_id, resolution="She was lucky")
    scene.facts |= {"reported_game_id": game.game_id, "open_report_id": pending.report_id}
    scene.ask("admin", "GetReport", report_id=pending.report_id)
    for only in ({}, {"state": "REPORT_STATE_OPEN"}, {"player_id": "dee"}):
        scene.ask("admin", "ListReports", **only)


async def _erasure(scene):
    forgotten = scene.server.caller(player_id="forgotten")
    game = await scene.people["platform"].new_game(scene.people["ana"], forgotten, game_type="ludo")
    await scene.people["admin"].ErasePlayer(player_id="forgotten")
    await scene.keep("erased-finished", game.game_id, "RESIGNED")
    scene.ask("ana", "GetResult", lapses=True, game_id=game.game_id)

"""A webhook that the platform did not take, and a question that its hook never answered."""

from aiohttp import web

from tests.compatibility.scene import HOUR
from tests.support.api import eventually, refused

# So that a busy machine fails nothing by itself, and the one failure is not retried before the dump.
PATIENT = {"hook_timeout": 10, "hook_lapse_delay": 30, "webhook_timeout": 60, "webhook_retry_delay": HOUR}


async def fill(scene):
    admin = scene.people["admin"]
    game = await scene.people["arcade"].new_game(scene.server.caller(), scene.server.caller())

    def receive(webhook):
        return 500 if (webhook.type, webhook.data.get("gameId")) == ("game.finished", game.game_id) else 204

    async def failures():
        return (await admin.ListFailedWebhooks()).webhooks

    scene.platform.receive = receive
    await admin.AbortGame(game_id=game.game_id)
    [failed] = await eventually(failures)
    scene.facts["failed_webhook"] = {"id": failed.webhook_id, "body": failed.body}
    scene.ask("admin", "ListFailedWebhooks")


async def leave_a_question_open(scene):
    """The server's background work must have stopped, or it would see to the question."""
    scene.platform.answer = lambda _: web.Response(status=500)
    with refused("HOOK_UNAVAILABLE"):
        await scene.server.caller().new_game()
    scene.facts["open_question_id"] = scene.platform.questions[-1]["questionId"]

"""Brings each version of a game to this replica's watchers, serialised once.

Versions arrive from this replica's own commits and by pub/sub from the others. Either can be lost, so the
log is the truth: it is read on a gap, on resubscribing, and when a check every few seconds finds news.
"""

import asyncio
from collections.abc import Callable

from prometheus_client import Gauge

from charkoni.v1.errors_pb2 import ErrorReason
from charkoni_server.base.background import Background
from charkoni_server.base.errors import ApiError
from charkoni_server.base.refusals import as_refusal
from charkoni_server.fairness.jobs import CALL_SECONDS, Job
from charkoni_server.fairness.shares import Shares
from charkoni_server.games.model import formats, render
from charkoni_server.games.model.snapshot import Snapshot
from charkoni_server.games.model.stored_pb2 import Entry
from charkoni_server.games.storage.journal import Journal
from charkoni_server.games.storage.repository import Commit, GameRepository
from charkoni_server.games.watching.watch import MAX_PENDING, Watch, cursor_version, framed
from charkoni_server.store.channels import Channels, Listener

CHECK_SECONDS = 3
CHECKED_AT_ONCE = 200
RETRY_SECONDS = 0.25

WATCHERS = Gauge("charkoni_watchers", "Watches of games on this replica.")


class _Feed:
    """The watchers of one game, and the latest version that they have been offered."""

    __slots__ = ("is_refreshing", "listener", "snapshot", "wants_refresh", "watches")

    listener: Listener

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.watches: set[Watch] = set()
        self.is_refreshing = False
        self.wants_refresh = False


class Hub:
    def __init__(
        self,
        games: GameRepository,
        journal: Journal,
        channels: Channels,
        shares: Shares,
        background: Background,
        trusts_messages: Callable[[], bool],
    ) -> None:
        # A message comes before Redis's replicas have the commit, and a read after.
        self._trusts_messages = trusts_messages
        self._games = games
        self._journal = journal
        self._channels = channels
        self._shares = shares
        self._background = background
        self._feeds: dict[str, _Feed] = {}
        # Called when a watch begins, with the game as it then stands, and when it is closed.
        self.after_open: list[Callable[[Watch, Snapshot], None]] = []
        self.after_close: list[Callable[[Watch], None]] = []
        games.after_commit.append(self._on_commit)
        games.after_doubt.append(self._refresh_soon)

    async def open(self, watch: Watch, cursor: str) -> None:
        """Start a watch with a snapshot, or after the cursor. Always `close` it, even if this raises."""
        version = cursor_version(cursor) if cursor else 0
        snapshot = await self._games.read(watch.game_id, watch.caller)
        if watch.has_ended:
            return
        watch.cursor, watch.version = cursor, version
        if not cursor:
            watch.queue(snapshot, framed(render.opening(snapshot)))
        elif cursor != snapshot.cursor:
            watch.fall_behind()
        elif snapshot.is_finished:
            watch.end(None)
        if snapshot.is_finished:
            return
        feed = self._feeds.get(watch.game_id) or self._add_feed(snapshot)
        feed.watches.add(watch)
        WATCHERS.inc()
        if feed.snapshot.version > snapshot.version:
            watch.fall_behind()
        elif feed.snapshot.cursor != snapshot.cursor:
            self._refresh_soon(watch.game_id)
        for observe in self.after_open:
            observe(watch, snapshot)

    def take(self, watch: Watch) -> list[bytes]:
        """The framed updates that are ready for the watch's reader."""
        frames, watch.pending = watch.pending, []
        if watch.is_behind and not (watch.is_catching_up or watch.has_ended):
            watch.is_catching_up = True
            job = self._shares.job(watch.caller, is_urgent=False)
            self._background.spawn(self._catch_up_in_turn(watch, job))
        return frames

    def close(self, watch: Watch) -> None:
        watch.has_ended = True
        feed = self._feeds.get(watch.game_id)
        if feed is None or watch not in feed.watches:
            return
        feed.watches.remove(watch)
        WATCHERS.dec()
        if not feed.watches:
            del self._feeds[watch.game_id]
            self._channels.unsubscribe(self._journal.channel(watch.game_id), feed.listener)
            del feed.listener  # it refers back to the feed
        for observe in self.after_close:
            observe(watch)

    async def check_all(self) -> None:
        """Look for versions that no message told of."""
        feeds = list(self._feeds.values())
        for start in range(0, len(feeds), CHECKED_AT_ONCE):
            some = [(feed, feed.snapshot) for feed in feeds[start : start + CHECKED_AT_ONCE]]
            cursors = await asyncio.gather(
                *(self._journal.cursor(snapshot.game_id) for _, snapshot in some), return_exceptions=True
            )
            for (feed, snapshot), cursor in zip(some, cursors, strict=True):
                if feed.snapshot is snapshot and cursor != snapshot.cursor and not _is_outage(cursor):
                    self._refresh_soon(snapshot.game_id)

    def _add_feed(self, snapshot: Snapshot) -> _Feed:
        game_id = snapshot.game_id
        feed = self._feeds[game_id] = _Feed(snapshot)
        feed.listener = Listener(
            lambda message: self._on_message(feed, message), lambda: self._refresh_soon(game_id)
        )
        self._channels.subscribe(self._journal.channel(game_id), feed.listener)
        self._games.remember(snapshot)
        return feed

    def _on_commit(self, commit: Commit) -> None:
        feed = self._feeds.get(commit.snapshot.game_id)
        if feed is None or feed.snapshot.cursor == commit.snapshot.cursor:
            return
        if feed.snapshot.cursor == commit.parent.cursor:
            self._advance(feed, commit.snapshot, commit.update)
        else:
            self._refresh_soon(commit.snapshot.game_id)

    def _on_message(self, feed: _Feed, message: bytes) -> None:
        heading, _, blob = message.partition(b" ")
        game_format, _, parent_cursor = heading.rpartition(b":")
        entry = Entry.FromString(blob)
        is_known = not entry.HasField("setup") or formats.knows_game(entry.setup.game)
        if int(game_format or 1) > formats.LATEST or not (is_known and feed.snapshot.can_replay(entry)):
            self._refresh_soon(feed.snapshot.game_id)
        elif self._trusts_messages() and parent_cursor.decode() == feed.snapshot.cursor:
            self._journal.partition(feed.snapshot.game_id).seen.note(entry.commit_count)
            snapshot = feed.snapshot.followed_by(entry)
            self._games.remember(snapshot)
            self._advance(feed, snapshot, render.update(snapshot))
        elif entry.version > feed.snapshot.version:
            self._refresh_soon(feed.snapshot.game_id)

    def _advance(self, feed: _Feed, snapshot: Snapshot, update: bytes) -> None:
        parent, feed.snapshot = feed.snapshot, snapshot
        if snapshot.setup is not parent.setup and snapshot.entry.setup_version == snapshot.version:
            for watch in feed.watches:
                if watch.version < snapshot.version:
                    _end_if_shut_out(watch, snapshot)
        frame, parent_cursor = framed(update), parent.cursor
        for watch in feed.watches:
            watch.offer(parent_cursor, snapshot, frame)

    def _refresh_soon(self, game_id: str) -> None:
        if feed := self._feeds.get(game_id):
            feed.wants_refresh = True
            if not feed.is_refreshing:
                feed.is_refreshing = True
                self._background.spawn(self._refresh(feed))

    async def _refresh(self, feed: _Feed) -> None:
        try:
            while feed.wants_refresh and feed.watches:
                feed.wants_refresh = False
                await self._read_news(feed)
        except ApiError as error:
            if not _is_outage(error):  # after an outage, the next check comes back here
                for watch in feed.watches:
                    watch.end(error)
        finally:
            feed.is_refreshing = False

    async def _read_news(self, feed: _Feed) -> None:
        known = feed.snapshot
        if await self._journal.cursor(known.game_id) in (known.cursor, feed.snapshot.cursor):
            return
        latest = await self._games.read(known.game_id, None)
        snapshots = await self._journal.replay(latest, known.version, MAX_PENDING)
        if snapshots and snapshots[0].cursor == known.cursor:
            for snapshot in snapshots:
                if snapshot.version == feed.snapshot.version + 1:
                    self._advance(feed, snapshot, render.update(snapshot))
            feed.wants_refresh |= len(snapshots) > MAX_PENDING
        else:  # Redis failed over and lost what these watchers were told
            feed.snapshot = latest
            for watch in feed.watches:
                watch.fall_behind()

    async def _catch_up_in_turn(self, watch: Watch, job: Job) -> None:
        await job.turn(CALL_SECONDS, is_refusable=False)
        await job.timed(self._catch_up(watch))

    async def _catch_up(self, watch: Watch) -> None:
        """Queue one page of the log. If more is left, the reader's next `take` comes back here."""
        try:
            latest = await self._games.read(watch.game_id, watch.caller)
            snapshots = await self._journal.replay(latest, watch.version, MAX_PENDING)
            if watch.has_ended:
                return
            if snapshots and snapshots[0].cursor == watch.cursor:
                for snapshot in snapshots[1:]:
                    watch.queue(snapshot, framed(render.update(snapshot)))
            else:
                watch.queue(latest, framed(render.opening(latest)))
            feed = self._feeds.get(watch.game_id)
            watch.is_behind = watch.version < max(latest.version, feed.snapshot.version if feed else 0)
            if (
                watch.is_behind and len(snapshots) < 2
            ):  # the feed itself may be ahead of a log that lost versions
                self._refresh_soon(watch.game_id)
                await asyncio.sleep(0.01)
        except Exception as error:
            if _is_outage(error):
                await asyncio.sleep(RETRY_SECONDS)
            else:
                watch.end(as_refusal(error, "WatchGame"))
        finally:
            watch.is_catching_up = False
            watch.wake(watch)


def _is_outage(outcome: object) -> bool:
    return isinstance(outcome, ApiError) and outcome.reason == ErrorReason.STORE_UNAVAILABLE


def _end_if_shut_out(watch: Watch, snapshot: Snapshot) -> None:
    try:
        snapshot.setup.check_visible(watch.caller)
    except ApiError as error:
        watch.end(error)

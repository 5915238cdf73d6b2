"""What release 2 added to the stored data. Each act puts one kind on a `Scene`."""

from tests.compatibility.acts import ladders, moderation, players, tables, tournaments, webhooks

# The inbox is filled last, and holds a round of a tournament.
ACTS = [act.fill for act in (tables, tournaments, ladders, moderation, players, webhooks)]

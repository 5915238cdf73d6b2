"""A Redis dump as JSON Lines. Unlike an RDB file it loads on any Redis or Valkey, and its keys' lives
start again when it is loaded."""

import json
from base64 import b64decode, b64encode

READERS = {
    "string": ("GET",),
    "hash": ("HGETALL",),
    "list": ("LRANGE", 0, -1),
    "set": ("SMEMBERS",),
    "zset": ("ZRANGE", 0, -1, "WITHSCORES"),
}
WRITERS = {"string": "SET", "hash": "HSET", "list": "RPUSH", "set": "SADD", "zset": "ZADD"}


def _as_text(items):
    """Values are bytes. Latin-1 keeps them legible, but JSON's escapes make binary ones far longer."""
    legible = {"items": [item.decode("latin-1") for item in items]}
    compact = {"base64": [b64encode(item).decode() for item in items]}
    return min(legible, compact, key=lambda form: len(json.dumps(form)))


def _as_bytes(entry):
    if "base64" in entry:
        return map(b64decode, entry["base64"])
    return (item.encode("latin-1") for item in entry["items"])


def save(redis, path):
    """Nothing may write to `redis`, a `RedisServer`, meanwhile."""
    with path.open("w") as file:
        for key in sorted(redis.call("KEYS", "*")):
            kind = redis.call("TYPE", key).decode()
            command, *arguments = READERS[kind]
            reply, ttl_ms = redis.call(command, key, *arguments), redis.call("PTTL", key)
            items = [reply] if kind == "string" else reply[::-1] if kind == "zset" else reply
            if ttl_ms != -2:  # or it has just expired
                entry = {"key": key.decode(), "type": kind, "ttl_ms": ttl_ms}
                print(json.dumps(entry | _as_text(items)), file=file)


def load(client, path):
    pipeline = client.pipeline(transaction=False)
    for entry in map(json.loads, path.read_text().splitlines()):
        pipeline.execute_command(WRITERS[entry["type"]], entry["key"], *_as_bytes(entry))
        if entry["ttl_ms"] >= 0:
            pipeline.pexpire(entry["key"], entry["ttl_ms"])
    pipeline.execute()

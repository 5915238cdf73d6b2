// Run by test_sdk.py, against a real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as sdk from "charkoni-client";
import { relayTo } from "./relay.mjs";

const { Client, Code, Expected, Phase, durationFromMs, findDiceFault, listAll } = sdk;
const { SERVER: url, TOKEN, EXPIRED_TOKEN } = process.env;
const ME = { occupant: { case: "caller", value: true } };

const newGame = (client, changes = {}) =>
  client.games.createGame({ gameType: "ludo", seats: [ME, ME], rules: { max_throws: "12" }, ...changes });

const step = (live) =>
  live.state.expected === Expected.ROLL ? live.roll() : live.move(live.state.actions[0]);

/** Asynchronous, as React Native's is. */
function newStorage() {
  const values = new Map();
  return {
    values,
    getItem: async (key) => values.get(key) ?? null,
    setItem: async (key, value) => values.set(key, value),
    removeItem: async (key) => values.delete(key),
  };
}

function spoil(storage, field) {
  storage.values.set("me", JSON.stringify({ ...JSON.parse(storage.values.get("me")), [field]: "a.b.c" }));
}

test("calls that start together make one guest, who comes back from storage", async () => {
  const options = { url: ` ${url}/ `, storage: newStorage(), name: "Ana" };
  const client = new Client(options);
  const callers = await Promise.all([client.auth.getCaller(), client.auth.getCaller()]);
  await client.renameGuest("Anita");
  const again = await new Client(options).auth.getCaller();
  assert.deepEqual(
    [...callers, again].map((one) => one.playerId),
    Array(3).fill(client.playerId),
  );
  assert.deepEqual([callers[0].displayName, again.displayName], ["Ana", "Anita"]);
});

test("a refused token is renewed, and a lost guest is replaced only on request", async () => {
  const options = { url, storage: newStorage(), storageKey: "me" };
  const id = await new Client(options).signIn();
  spoil(options.storage, "token");
  assert.equal((await new Client(options).auth.getCaller()).playerId, id);
  spoil(options.storage, "token");
  spoil(options.storage, "renewalToken");
  await assert.rejects(new Client(options).auth.getCaller(), { reason: "TOKEN_INVALID" });
  assert.equal(JSON.parse(options.storage.values.get("me")).playerId, id);
  assert.notEqual((await new Client({ ...options, replaceLostGuest: true }).auth.getCaller()).playerId, id);
});

test("a guest who was replaced comes back once the server takes it again", async () => {
  const options = { url, storage: newStorage(), storageKey: "me", replaceLostGuest: true };
  const id = await new Client(options).signIn();
  const { renewalToken } = JSON.parse(options.storage.values.get("me"));
  const refuseStored = () => ["token", "renewalToken"].forEach((field) => spoil(options.storage, field));
  refuseStored();
  assert.notEqual((await new Client(options).auth.getCaller()).playerId, id);
  assert.equal(options.storage.values.get("me:replaced"), '["a.b.c"]');

  options.storage.values.set("me:replaced", JSON.stringify(["d.e.f", renewalToken])); // valid again
  refuseStored();
  const client = new Client(options);
  assert.equal((await client.auth.getCaller()).playerId, id);
  await client.forgetGuest();
  assert.ok(!options.storage.values.has("me") && !options.storage.values.has("me:replaced"));
});

test("a stream asks the platform for a fresh token, but only once", async () => {
  const tokens = [EXPIRED_TOKEN, `${TOKEN}\n`];
  const inbox = new Client({ url, token: async () => tokens.shift() }).players.watchInbox();
  assert.ok((await inbox.next()).value.serverTime);
  await inbox.return();
  const refused = new Client({ url, token: EXPIRED_TOKEN }).players.watchInbox();
  await assert.rejects(refused.next(), { reason: "TOKEN_EXPIRED", code: Code.Unauthenticated });
});

test("a token that is missing is named as the cause", async () => {
  for (const token of [null, () => undefined])
    await assert.rejects(new Client({ url, token }).signIn(), { reason: "TOKEN_INVALID" });
});

test("a field that a request lacks is refused, and never dropped", async () => {
  const client = new Client({ url });
  for (const [changes, message] of [
    [{ options: { visiblity: sdk.Visibility.PRIVATE } }, /options has no field "visiblity"; .*visibility/],
    [{ seats: [ME, { bot: "hard" }] }, /seats\[1\] .*write \{ occupant: \{ case: "bot", value \} \}/],
    [{ seats: [ME, { occupant: { bot: "hard" } }] }, /occupant takes \{ case, value \}/],
    [{ options: { pace: 0 } }, /options.pace takes a Duration, not a number/],
  ])
    await assert.rejects(newGame(client, changes), { name: "TypeError", message });
  await assert.rejects(client.players.watchInbox({ after: "1" }).next(), /no field "after"/);
  const room = await newGame(client, { seats: [ME, { occupant: { case: undefined } }], options: undefined });
  assert.equal((await newGame(client, { options: room.options })).phase, Phase.PLAYING);
});

test("refusals carry their reason, whichever way they come", async () => {
  const client = new Client({ url });
  const { gameId } = await newGame(client);
  const stale = {
    name: "CharkoniError",
    code: Code.Aborted,
    reason: "STALE_VERSION",
    metadata: { version: "1" },
  };
  await assert.rejects(client.games.roll({ gameId, version: 9 }), stale);
  const missing = { code: Code.NotFound, reason: "GAME_NOT_FOUND" };
  await assert.rejects(client.games.watchGame({ gameId: "nothing" }).next(), missing);
  await assert.rejects(client.play("nothing")[Symbol.asyncIterator]().next(), missing);
  const watching = new Client({ url }).play(gameId);
  for await (const _ of watching) {
    await assert.rejects(watching.roll(), { reason: "NOT_SEATED" });
    await assert.rejects(watching.checkDice(), /once the game is over/);
    break;
  }
  assert.throws(() => new Client({ url: "localhost:8080" }), /must start with http/);
});

test("a call whose answer is lost takes effect once, and one that cannot get through gives up", async (t) => {
  const relay = await relayTo(url, t);
  const client = new Client({ url: relay.url });
  await client.signIn();
  relay.loseNextAnswer();
  await newGame(client);
  assert.equal(relay.onAnswer, undefined);
  const request = { gameType: "ludo", seats: [ME, ME] };
  await client.games.createGame(request);
  await client.games.createGame(request);
  const games = await listAll((pageToken) => client.games.listGames({ pageToken, pageSize: 1 }), "games");
  assert.equal(games.length, 3);
  relay.close();
  await assert.rejects(client.games.listGames({}, { retryForMs: 150 }), {
    code: Code.Unavailable,
    reason: undefined,
  });
});

test("a game goes on through cuts with each version once, and its dice are checked", async (t) => {
  const relay = await relayTo(url, t);
  const options = { url: relay.url, storage: newStorage() };
  const client = new Client(options);
  const { gameId } = await newGame(client);
  const changes = [];
  const live = client.play(gameId, { onConnection: (isUp) => changes.push(isUp) });
  const versions = [];
  for await (const { version } of live) {
    versions.push(version);
    if (version === 5) relay.cut();
    if (version === 9) relay.loseNextAnswer();
    if (live.isMyTurn) await step(live);
  }
  assert.deepEqual(
    versions,
    Array.from({ length: live.version }, (_, at) => at + 1),
  );
  assert.deepEqual(changes, [true, false, true, false, true]);
  assert.equal(live.game.phase, Phase.FINISHED);

  const { fault, notes, record } = await new Client(options).play(gameId).checkDice();
  assert.equal(fault, undefined);
  assert.equal(Object.keys(notes.throws).length, 12);
  for (const { entropy } of record.game.seats)
    assert.equal(Buffer.from(entropy).toString("hex"), notes.entropy);
  assert.deepEqual(findDiceFault(record, { ...notes, entropy: "00" }), { kind: "entropyLeftOut" });
  assert.deepEqual(findDiceFault(record, { ...notes, commitment: "00" }), { kind: "wrongSeed" });
  assert.deepEqual(findDiceFault(record, { ...notes, throws: { 3: [7] } }), { kind: "wrongThrow", index: 3 });
});

test("two tabs of one player add the same entropy, so both find it in the export", async () => {
  const options = { url, storage: newStorage() };
  const { gameId } = await newGame(new Client(options), { options: { startWait: durationFromMs(60_000) } });
  const checks = [0, 1].map(async () => {
    const live = new Client(options).play(gameId);
    for await (const _ of live) if (live.isMyTurn) await step(live);
    return live.checkDice();
  });
  for (const { fault, notes } of await Promise.all(checks))
    assert.deepEqual([fault, notes.entropy.length], [undefined, 64]);
});

test("a watch notices a silent connection and resumes, and sending waits for the rate limit", async (t) => {
  const relay = await relayTo(url, t);
  const [listener, speaker] = [
    new Client({ url: relay.url, token: TOKEN, silenceMs: 400 }),
    new Client({ url, token: TOKEN }),
  ];
  const { gameId } = await newGame(speaker);
  const texts = [..."abcdefghij"];
  const heard = [];
  await speaker.chat.sendMessage({ gameId, text: texts[0] });
  for await (const { messages } of listener.chat.watchChat({ gameId })) {
    heard.push(...messages.map((message) => message.text));
    if (heard.length >= texts.length) break;
    if (heard.length !== 1 || !messages.length) continue;
    relay.freeze();
    for (const text of texts.slice(1)) await speaker.chat.sendMessage({ gameId, text });
  }
  assert.deepEqual(heard, texts);
  assert.ok(relay.connections > 1);
});

test("the clock follows the server whatever the device says, and a signal cancels a stream", async (t) => {
  const client = new Client({ url });
  const { gameId, createTime } = await newGame(client);
  t.mock.method(Date, "now", () => 0);
  const stop = new AbortController();
  await assert.rejects(
    async () => {
      for await (const _ of client.play(gameId, { signal: stop.signal })) stop.abort();
    },
    { code: Code.Canceled },
  );
  assert.ok(Math.abs(client.clock.msUntil(createTime)) < 120_000);
});

test("every service for players answers", async () => {
  const [ana, ben] = [new Client({ url }), new Client({ url })];
  await ana.players.blockPlayer({ playerId: await ben.signIn() });
  assert.deepEqual(
    (await ana.players.listBlocks()).blocks.map((one) => one.playerId),
    [ben.playerId],
  );
  const { ladders } = await ana.ladders.listLadders();
  assert.equal((await ana.results.listLeaderboard({ ladderId: ladders[0].ladderId })).nextPageToken, "");
  assert.deepEqual((await ana.tournaments.listTournaments()).tournaments, []);
  assert.deepEqual((await ana.lobby.listRooms()).rooms, []);
  assert.ok((await ana.bots.listBots()).bots.length);
  assert.equal((await ana.catalog.getPhrases({ language: "es" })).language, "es");
  const { ticketId } = await ana.matchmaking.createTicket({ gameType: "ludo" });
  const states = [];
  for await (const { ticket } of ana.matchmaking.watchTicket({ ticketId })) {
    if (ticket && states.push(ticket.state) === 1) await ana.matchmaking.cancelTicket({ ticketId });
  }
  assert.deepEqual(states, [sdk.TicketState.QUEUED, sdk.TicketState.CANCELLED]);
});

// Calls that outlast a replica, a token and a tunnel.

import { clone, create } from "@bufbuild/protobuf";
import type { DescMessage, DescMethod, DescMethodUnary, Message, MessageShape } from "@bufbuild/protobuf";
import { createConnectTransport } from "@connectrpc/connect-web";
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { CharkoniError, fromFailedCall, isUnauthenticated } from "./errors.js";
import { checkFields } from "./fields.js";
import type { Identity } from "./identity.js";
import { Socket, type SocketSettings } from "./socket.js";
import { pauseAfter, sleep, throwIfCancelled } from "./waiting.js";

export type CallOptions = {
  /** Cancels the call, which then fails with `Code.Canceled`. */
  signal?: AbortSignal;
  /** Takes the place of the client's `retryForMs`. */
  retryForMs?: number;
};

export type StreamOptions = {
  /** Cancels the stream, which then fails with `Code.Canceled`. */
  signal?: AbortSignal;
  /** Hears when the stream has come up, and of each failure that it is going to outlast. */
  onConnection?: (isUp: boolean, error?: CharkoniError) => void;
};

export type Settings = SocketSettings & { url: string; retryForMs: number };

const WITHOUT_TOKEN = ["ListGameTypes", "GetBoard", "GetPhrases", "ListBots", "CreateGuest", "RenewGuest"];
const EXTRA_MS: Record<string, number> = { ExportGame: 30_000, ReviewGame: 120_000 };

export const newRequestId = () => bytesToHex(randomBytes(16));

/** A request of our own, which keeps one `requestId` through all its attempts. */
function prepared(method: DescMethod, fields: object): Message {
  checkFields(method.input, fields);
  const request = clone(method.input, create(method.input, fields as never));
  if ("requestId" in request) request.requestId ||= newRequestId();
  return request;
}

/** The failures of one call. */
export class Attempts {
  /** A token that the server has refused, and that the next attempt must replace. */
  refusedToken?: string;
  private failures = 0;
  private deadline: number;

  constructor(
    retryForMs: number,
    private options: StreamOptions,
  ) {
    this.deadline = performance.now() + retryForMs;
  }

  succeeded() {
    this.failures = 0;
    this.refusedToken = undefined;
  }

  /** Returns when it is time for the next attempt, and throws if there is to be none. */
  async recover(error: unknown, token?: string) {
    throwIfCancelled(this.options.signal);
    if (isUnauthenticated(error) && token && !this.refusedToken) {
      this.refusedToken = token;
      return;
    }
    if (!(error instanceof CharkoniError && error.isPassing)) throw error;
    if (token) this.refusedToken = undefined; // its successor may expire too, in a long outage
    const pause = pauseAfter(error, ++this.failures);
    if (performance.now() + pause > this.deadline) throw error;
    this.options.onConnection?.(false, error);
    await sleep(pause, this.options.signal);
  }
}

export class Connection {
  private transport;

  constructor(
    readonly settings: Settings,
    private identity: () => Identity,
  ) {
    this.transport = createConnectTransport({ baseUrl: settings.url, useBinaryFormat: true });
  }

  async call(method: DescMethodUnary, fields: object, { signal, retryForMs }: CallOptions = {}) {
    const request = prepared(method, fields);
    const timeoutMs = this.settings.timeoutMs + (EXTRA_MS[method.name] ?? 0);
    const attempts = new Attempts(retryForMs ?? this.settings.retryForMs, { signal });
    for (;;) {
      let token;
      try {
        if (!WITHOUT_TOKEN.includes(method.name)) token = await this.identity().token(attempts.refusedToken);
        const headers = token ? { authorization: `Bearer ${token}` } : undefined;
        const answer = await this.transport
          .unary(method, signal, timeoutMs, headers, request)
          .catch((cause) => {
            throw fromFailedCall(this.settings.url, cause);
          });
        return answer.message;
      } catch (error) {
        await attempts.recover(error, token);
      }
    }
  }

  /** A server stream's messages, each once. It goes on from the last cursor, if the method has cursors. */
  async *watch(method: DescMethod, fields: object, options: StreamOptions = {}) {
    const request = prepared(method, fields);
    for await (const message of this.stream(method, (socket) => socket.send(request), options)) {
      const { cursor, update } = message as { cursor?: string; update?: { cursor: string } };
      if ("cursor" in request) request.cursor = cursor || update?.cursor || request.cursor;
      yield message;
    }
  }

  /** The messages of one socket after another. `begin` sends what each new socket has to hear first. */
  async *stream<Input extends DescMessage, Output extends DescMessage>(
    method: DescMethod & { input: Input; output: Output },
    begin: (socket: Socket<Input, Output>) => void,
    options: StreamOptions,
    isWorking: (message: MessageShape<Output>) => boolean = () => true,
  ): AsyncGenerator<MessageShape<Output>> {
    const { signal, onConnection } = options;
    const attempts = new Attempts(Infinity, options);
    for (;;) {
      let token, socket;
      try {
        token = await this.identity().token(attempts.refusedToken);
        throwIfCancelled(signal);
        socket = new Socket(method, { url: this.settings.url, token, signal }, this.settings);
        begin(socket);
        let isUp = false;
        for await (const message of socket.messages) {
          throwIfCancelled(signal);
          if (!isUp && isWorking(message)) {
            isUp = true;
            attempts.succeeded();
            onConnection?.(true);
          }
          yield message;
        }
        return;
      } catch (error) {
        await attempts.recover(error, token);
      } finally {
        socket?.close();
      }
    }
  }
}

// Where the token for each call comes from.

import { fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { CharkoniError, isUnauthenticated } from "./errors.js";
import { GuestSchema, type AuthService, type Guest } from "./gen/charkoni/v1/auth_service_pb.js";
import type { Methods } from "./methods.js";
import { readStored, type KeyValueStorage } from "./storage.js";

export type TokenSource = string | (() => string | Promise<string>);

export abstract class Identity {
  playerId?: string;
  protected current?: string;
  private signingIn?: Promise<string>;
  private lastChange: Promise<unknown> = Promise.resolve();

  /** The current token, which is first replaced if it is the one that was refused. */
  async token(refused?: string): Promise<string> {
    if (this.current && this.current !== refused) return this.current;
    // Calls that start together share one sign-in, and its failure too.
    this.signingIn ??= this.inTurn(() => this.freshToken(refused)).finally(
      () => (this.signingIn = undefined),
    );
    return (this.current = await this.signingIn);
  }

  protected abstract freshToken(refused?: string): Promise<string>;

  /** Keeps a renewal from undoing a change of name, or bringing back a guest who was forgotten. */
  protected inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
    const result = this.lastChange.then(change);
    this.lastChange = result.catch(() => {});
    return result;
  }
}

/** A player whose tokens come from the platform. */
export class Account extends Identity {
  constructor(private source: TokenSource) {
    super();
  }

  protected async freshToken() {
    const given: unknown = typeof this.source === "function" ? await this.source() : this.source;
    const token = typeof given === "string" ? given.trim() : "";
    if (/^[\w.-]+$/.test(token)) return token;
    const message = "the token is empty, or has characters that no token has";
    throw new CharkoniError(Code.Unauthenticated, message, { reason: "TOKEN_INVALID" });
  }
}

const MOST_REPLACED = 4;

type GuestOptions = { storage: KeyValueStorage; key: string; name?: string; replaceLostGuest?: boolean };

export class StoredGuest extends Identity {
  guest?: Guest;

  constructor(
    private auth: Methods<typeof AuthService>,
    private options: GuestOptions,
  ) {
    super();
  }

  async rename(displayName: string) {
    await this.token();
    await this.inTurn(async () => {
      await this.keep(await this.auth.renewGuest({ renewalToken: this.guest!.renewalToken, displayName }));
    });
  }

  forget() {
    return this.inTurn(async () => {
      await this.options.storage.removeItem(this.options.key);
      await this.options.storage.removeItem(this.replacedKey);
      this.guest = this.playerId = this.current = undefined;
    });
  }

  protected async freshToken(refused?: string) {
    // Another tab may have made or renewed the guest.
    const known = (await this.stored()) ?? this.guest;
    if (!known) return this.keep(await this.create());
    return this.keep(known.token && known.token !== refused ? known : await this.renew(known));
  }

  private async renew(guest: Guest): Promise<Guest> {
    try {
      return await this.auth.renewGuest({ renewalToken: guest.renewalToken });
    } catch (error) {
      if (!isUnauthenticated(error) || !this.options.replaceLostGuest) throw error;
      return this.replace(guest);
    }
  }

  /** The server may have the wrong signing key for a while, so a refused guest is kept for its return. */
  private async replace(lost: Guest): Promise<Guest> {
    const { storage } = this.options;
    const parse = (text: string) => (JSON.parse(text) as unknown[]).map(String);
    const earlier = (await readStored(storage, this.replacedKey, parse)) ?? [];
    const kept = [...new Set([...earlier, lost.renewalToken])].slice(-MOST_REPLACED);
    await storage.setItem(this.replacedKey, JSON.stringify(kept));
    for (const renewalToken of earlier) {
      try {
        return await this.auth.renewGuest({ renewalToken });
      } catch (error) {
        if (!isUnauthenticated(error)) throw error;
      }
    }
    return this.create(lost);
  }

  private get replacedKey() {
    return `${this.options.key}:replaced`;
  }

  private async create(lost?: Guest): Promise<Guest> {
    const created = await this.auth.createGuest({ displayName: lost?.displayName ?? this.options.name });
    const rival = await this.stored(); // of two tabs that open together, the first decides
    return rival && rival.playerId !== lost?.playerId ? rival : created;
  }

  private async stored() {
    const parse = (text: string) => fromJsonString(GuestSchema, text, { ignoreUnknownFields: true });
    const guest = await readStored(this.options.storage, this.options.key, parse);
    return guest?.renewalToken ? guest : undefined;
  }

  private async keep(guest: Guest): Promise<string> {
    this.guest = guest;
    this.playerId = guest.playerId;
    await this.options.storage.setItem(this.options.key, toJsonString(GuestSchema, guest));
    return (this.current = guest.token);
  }
}

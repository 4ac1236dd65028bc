// Objects that stay in the server. It keeps each for a lease, which the client renews for as long
// as the program can reach the object.

import { BynameError } from './errors.js';

declare const REMOTE: unique symbol;

/** An object in the server. `await using` releases it at the end of the block. */
export interface RemoteObject extends AsyncDisposable {
  /** Exists only as a type, so that no other object passes for one. */
  readonly [REMOTE]: true;
}

interface ObjectHold {
  reference: string;
  leases: LeaseKeeper;
  /** Releasing a maker releases what it made, so this keeps it from being collected. */
  maker: object | undefined;
}

const holds = new WeakMap<object, ObjectHold>();

const isRemoteObject = (value: object): value is RemoteObject => holds.has(value);

function holdOn(object: RemoteObject): ObjectHold {
  const hold = holds.get(object);
  if (!hold) throw new TypeError('expected an object that a byname client returned');
  return hold;
}

/** The string that stands for the object in the server, and that other clients can use. */
export function referenceOf(object: RemoteObject): string {
  return holdOn(object).reference;
}

/** Lets the server destroy the object, and those that it made. Releasing it again does nothing. */
export async function release(object: RemoteObject): Promise<void> {
  const { leases, reference } = holdOn(object);
  await leases.release([reference]);
}

/** Calls a method of byname.v1.Objects. */
type AskObjects = (method: string, request: object, timeoutMs?: number) => Promise<unknown>;

/** So many references fit a request of about 35 kB. */
const MOST_REFERENCES = 1000;

class LeaseKeeper {
  private readonly ask: AskObjects;
  private readonly owned = new Map<string, WeakRef<object>>();
  private renewing = false;

  constructor(ask: AskObjects) {
    this.ask = ask;
  }

  /** Makes `object` stand for a reference that someone else keeps alive. */
  borrow(object: object, reference: string, maker?: object): void {
    holds.set(object, { reference, leases: this, maker });
  }

  /** The same, but the reference is renewed until `object` is released or collected. */
  own(object: object, reference: string, maker?: object): void {
    this.borrow(object, reference, maker);
    this.owned.set(reference, new WeakRef(object));
    if (!this.renewing) void this.renewWhileOwned();
  }

  async release(refs: string[], timeoutMs?: number): Promise<void> {
    for (const reference of refs) this.owned.delete(reference);
    for (let start = 0; start < refs.length; start += MOST_REFERENCES) {
      await this.ask('release', { refs: refs.slice(start, start + MOST_REFERENCES) }, timeoutMs);
    }
  }

  private async renewWhileOwned(): Promise<void> {
    this.renewing = true;
    for (let pauseMs = 1000; this.owned.size > 0; await pause(pauseMs)) {
      try {
        pauseMs = parseFloat(await this.ask('lease', {}, 10_000) as string) * 1000 / 3;
        await this.renew(Math.max(pauseMs, 10_000));
      } catch (failure) {
        // There is time to try again. If a lease runs out, the object's next call says so.
        if (!(failure instanceof BynameError)) console.error(failure);
      }
    }
    this.renewing = false;
  }

  private async renew(timeoutMs: number): Promise<void> {
    const all = Array.from(this.owned.keys());
    for (let start = 0; start < all.length; start += MOST_REFERENCES) {
      const some = all.slice(start, start + MOST_REFERENCES);
      const refs = some.filter((reference) => this.owned.get(reference)?.deref());
      const collected = some.filter((reference) => !this.owned.get(reference)?.deref());
      for (const gone of await this.ask('renew', { refs }, timeoutMs) as string[]) {
        this.owned.delete(gone);
      }
      await this.release(collected, timeoutMs);
    }
  }
}

/** It does not keep Node.js running. */
function pause(milliseconds: number): Promise<void> {
  return new Promise((resume) => {
    const timer: unknown = setTimeout(resume, Math.min(milliseconds, 3_600_000));
    (timer as { unref?: () => void }).unref?.();
  });
}

export { LeaseKeeper, isRemoteObject };

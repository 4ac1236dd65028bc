// Turns the table of methods into a client's functions.

import { LeaseKeeper, type RemoteObject, release } from './objects.js';
import { type CallOptions, type ClientOptions, HttpExchange } from './transport.js';
import { PLAIN, type WireShape, decode, encode, holdsObjects } from './values.js';

interface MethodEntry {
  name: string;
  request: WireShape;
  /** Absent if the method returns nothing. */
  reply?: WireShape;
  streams?: true;
  /** It is called on an object. */
  takesSelf?: true;
  /** The objects that it gives are not released with that one. */
  independent?: true;
}

interface ServerSchema {
  classes: string[];
  methods: MethodEntry[];
}

/** Of a stream's items that hold no object. The server's `--max-objects` bounds the others. */
const MOST_READ_AHEAD = 1000;

/** `await` would call a member named `then`, so that name gains an underscore. */
const memberName = (name: string) => name.replace(/^then_*$/, '$&_');

/** Unlike assigning, this works for any name, such as a function's own `length`. */
function define(owner: object, name: string | symbol, value: unknown): void {
  Object.defineProperty(owner, name, { value, enumerable: true, configurable: true });
}

class ClientCore {
  /** Has a member for the first part of each name. */
  readonly root = {};
  private readonly url: string;
  private readonly options: ClientOptions;
  /** By class. */
  private readonly prototypes = new Map<string, object>();
  /** Keeps the objects among a call's arguments from being collected, and so released, under it. */
  private readonly requests = new WeakMap<HttpExchange, object>();
  private readonly leases = new LeaseKeeper((method, request, timeoutMs) =>
    this.call({ name: `byname.v1.Objects.${method}`, request: PLAIN, reply: PLAIN },
      request, { timeoutMs }));

  constructor(schema: ServerSchema, address: string, options: ClientOptions) {
    const base = /^(https?:\/\/|\.*\/)/i.test(address) ? address : `http://${address}`;
    this.url = `${base.replace(/\/$/, '')}/rpc/`;
    this.options = options;
    const functions = new Map<string, unknown>();
    for (const name of schema.classes) {
      this.prototypes.set(name, {
        [Symbol.asyncDispose](this: RemoteObject) { return release(this); },
      });
      functions.set(name, (reference: string) => {
        const object = this.instanceOf(name);
        this.leases.borrow(object, reference);
        return object;
      });
    }
    for (const method of schema.methods) {
      if (method.takesSelf) this.addToClass(method);
      else functions.set(method.name, this.start.bind(this, method, undefined));
    }
    // A name may go on from another's, and so comes after it.
    const names = Array.from(functions.keys()).sort();
    for (const name of names) this.addToRoot(name, functions.get(name));
  }

  private addToRoot(name: string, value: unknown): void {
    const path = name.split('.').map(memberName);
    const last = path.pop()!;
    let owner: Record<string, object> = this.root;
    for (const step of path) {
      if (!Object.prototype.propertyIsEnumerable.call(owner, step)) define(owner, step, {});
      owner = owner[step] as Record<string, object>;
    }
    define(owner, last, value);
  }

  private addToClass(method: MethodEntry): void {
    const dot = method.name.lastIndexOf('.');
    const start = this.start.bind(this, method);
    define(this.prototypes.get(method.name.slice(0, dot))!, memberName(method.name.slice(dot + 1)),
      function (this: object, given?: object, options?: CallOptions) {
        return start(this, given, options);
      });
  }

  private instanceOf(className: string): object {
    return Object.create(this.prototypes.get(className)!);
  }

  private start(method: MethodEntry, self?: object, given: object = {}, options: CallOptions = {}) {
    const request = self ? { self, ...given } : given;
    return method.streams ? this.stream(method, request, options, self)
      : this.call(method, request, options, self);
  }

  private open(method: MethodEntry, request: object, options: CallOptions): HttpExchange {
    const exchange = new HttpExchange(this.url + method.name, this.options, options);
    this.requests.set(exchange, request);
    return exchange;
  }

  private async call(method: MethodEntry, request: object, options: CallOptions, self?: object) {
    const exchange = this.open(method, request, options);
    try {
      return this.read(method, await exchange.result(encode(method.request, request)), self);
    } finally {
      exchange.close();
    }
  }

  private async *stream(method: MethodEntry, request: object, options: CallOptions, self?: object) {
    const exchange = this.open(method, request, options);
    try {
      const items = exchange.items(encode(method.request, request));
      if (method.reply && holdsObjects(method.reply)) {
        yield* this.readAhead(method, exchange, items, self);
      } else {
        for await (const item of items) yield this.read(method, item, self);
      }
    } finally {
      exchange.close();
    }
  }

  /** An object's lease starts when the server writes it, so it cannot wait for a slow loop. */
  private async *readAhead(method: MethodEntry, exchange: HttpExchange,
    items: AsyncIterable<unknown>, self?: object) {
    const unread = new Map<number, { value: unknown; refs: string[] }>();
    let withoutObjects = 0;
    let ended = false;
    // The reader and the loop never both wait.
    let wake = () => {};
    const change = () => new Promise<void>((resume) => { wake = resume; });
    const end = () => {
      ended = true;
      wake();
    };
    const reading = (async () => {
      let count = 0;
      for await (const item of items) {
        const refs: string[] = [];
        unread.set(count++, { value: this.read(method, item, self, refs), refs });
        if (refs.length === 0) withoutObjects++;
        wake();
        while (withoutObjects >= MOST_READ_AHEAD && !ended) await change();
      }
    })();
    const settled = reading.then(end, end);
    try {
      for (let next = 0; ; next++) {
        while (!unread.has(next) && !ended) await change();
        exchange.checkSignal();
        const item = unread.get(next);
        if (!item) return await reading;
        unread.delete(next);
        if (item.refs.length === 0) withoutObjects--;
        wake();
        yield item.value;
      }
    } finally {
      exchange.close();
      end();
      // If this fails, their leases end them.
      settled.then(() => Array.from(unread.values()).flatMap(({ refs }) => refs))
        .then((refs) => this.leases.release(refs, 10_000)).catch(() => {});
    }
  }

  /** Adds the references of the value's objects to `refs`. */
  private read(method: MethodEntry, value: unknown, self?: object, refs?: string[]): unknown {
    const { reply, independent } = method;
    return reply && decode(reply, value, (className, reference) => {
      const object = this.instanceOf(className);
      this.leases.own(object, reference, independent ? undefined : self);
      refs?.push(reference);
      return object;
    });
  }
}

export { ClientCore, type ServerSchema };

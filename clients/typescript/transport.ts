// Calls through POST /rpc/<name>.

import { BynameError, type ErrorDetail, type StatusCode } from './errors.js';
import { parseExactly } from './values.js';

export interface CallOptions {
  /** Aborting it cancels the call. */
  signal?: AbortSignal | undefined;
  /** The call fails with DEADLINE_EXCEEDED after this long. It covers the whole of a stream. */
  timeoutMs?: number | undefined;
  /** The call's metadata. */
  headers?: Record<string, string> | undefined;
  /** Is given the response's headers, which hold the metadata that the method added. */
  onHeaders?: ((headers: Headers) => void) | undefined;
}

/** The timeout and the headers hold for every call that gives no others. */
export interface ClientOptions extends Pick<CallOptions, 'timeoutMs' | 'headers'> {
  /** A bearer token, or a function that is asked for one before each call. */
  token?: string | (() => string | Promise<string>) | undefined;
  /** Replaces the global `fetch`. */
  fetch?: ((url: string, request: RequestInit) => Promise<Response>) | undefined;
}

/** The most that `setTimeout` can wait. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** What a proxy means by a status, as gRPC reads it. */
const PROXY_CODES: Record<number, StatusCode> = {
  400: 'INTERNAL', 401: 'UNAUTHENTICATED', 403: 'PERMISSION_DENIED', 404: 'UNIMPLEMENTED',
  429: 'UNAVAILABLE', 502: 'UNAVAILABLE', 503: 'UNAVAILABLE', 504: 'UNAVAILABLE',
};

const ERROR_OBJECT = /^\{"error":\{"code":\d+,"status":"[A-Z_]+",/;

function errorFrom(text: string): BynameError {
  const { error } = parseExactly(text) as {
    error: { status: StatusCode; message: string; not_started?: boolean; details?: ErrorDetail[] };
  };
  return new BynameError(error.status, error.message,
    { notStarted: error.not_started ?? false, details: error.details ?? [] });
}

/** One request and its response. It must be closed. */
class HttpExchange {
  private readonly url: string;
  private readonly client: ClientOptions;
  private readonly call: CallOptions;
  private readonly stopper = new AbortController();
  private readonly passOnAbort = () => this.stopper.abort(this.call.signal?.reason);
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(url: string, client: ClientOptions, call: CallOptions) {
    this.url = url;
    this.client = client;
    this.call = call;
    call.signal?.throwIfAborted();
    call.signal?.addEventListener('abort', this.passOnAbort);
  }

  /** Throws if the program has aborted the call. */
  checkSignal(): void {
    this.call.signal?.throwIfAborted();
  }

  /** Cancels the call, unless it has ended. */
  close(): void {
    clearTimeout(this.timer);
    this.call.signal?.removeEventListener('abort', this.passOnAbort);
    this.stopper.abort();
  }

  async result(body: string): Promise<unknown> {
    const response = await this.send(body, 'application/json');
    return parseExactly(await this.overNetwork(() => response.text()));
  }

  async *items(body: string): AsyncGenerator<unknown, void> {
    const response = await this.send(body, 'application/x-ndjson');
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ''; ;) {
      const { done, value } = await this.overNetwork(() => reader.read());
      if (done && rest) throw new BynameError('UNAVAILABLE', 'the stream broke off within an item');
      if (done) return;
      const lines = value.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      for (const line of lines) {
        this.stopper.signal.throwIfAborted();
        // Only the line that ends a failed stream ends in a space.
        if (line.endsWith(' ')) throw errorFrom(line);
        yield parseExactly(line);
      }
    }
  }

  /** Gives a successful response of this content type. */
  private async send(body: string, type: string): Promise<Response> {
    const headers = await this.headers();
    const post = this.client.fetch ?? fetch;
    const response = await this.overNetwork(() =>
      post(this.url, { method: 'POST', headers, body, signal: this.stopper.signal }));
    this.call.onHeaders?.(response.headers);
    const given = response.headers.get('content-type') ?? 'no content type';
    if (response.ok && given.startsWith(type)) return response;
    const text = await this.overNetwork(() => response.text());
    if (!response.ok && ERROR_OBJECT.test(text)) throw errorFrom(text);
    throw new BynameError(PROXY_CODES[response.status] ?? 'UNKNOWN',
      `expected ${type} from ${this.url}, got HTTP ${response.status} with ${given}`);
  }

  private async headers(): Promise<Headers> {
    const timeoutMs = Math.max(this.call.timeoutMs ?? this.client.timeoutMs ?? Infinity, 0);
    const began = performance.now();
    if (timeoutMs <= LONGEST_TIMER_MS) {
      // The server keeps the deadline too, but may be out of reach.
      this.timer = setTimeout(() => this.stopper.abort(
        new BynameError('DEADLINE_EXCEEDED', `no reply within ${timeoutMs} ms`)), timeoutMs);
    }
    const headers = new Headers(this.client.headers);
    const { token } = this.client;
    if (token) {
      headers.set('authorization',
        `Bearer ${typeof token === 'string' ? token : await this.untilStopped(token)}`);
    }
    new Headers(this.call.headers).forEach((value, key) => headers.set(key, value));
    headers.set('content-type', 'application/json');
    if (timeoutMs <= LONGEST_TIMER_MS) {
      const leftMs = Math.max(Math.ceil(timeoutMs - (performance.now() - began)), 0);
      headers.set('byname-timeout', `${leftMs}ms`);
    }
    return headers;
  }

  /** Waits for the program's function only for as long as the call lasts. */
  private untilStopped<T>(ask: () => T | Promise<T>): Promise<T> {
    const { signal } = this.stopper;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => reject(signal.reason));
      Promise.resolve(ask()).then(resolve, reject);
    });
  }

  private async overNetwork<T>(step: () => Promise<T>): Promise<T> {
    try {
      return await step();
    } catch (cause) {
      this.stopper.signal.throwIfAborted();
      // Node.js gives the reason as the cause of its error. A browser never gives it.
      const reason = (cause as Error).cause ?? cause;
      throw new BynameError('UNAVAILABLE', `${this.url}: ${reason}`, { cause });
    }
  }
}

export { HttpExchange };

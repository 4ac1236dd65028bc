// Assertions that work in both Node.js and a browser.

/** Each is given the address of the server that its module was written for. */
export type Checks = Record<string, (address: string) => Promise<void>>;

/** Spells out what JSON alone would lose. */
const show = (value: unknown) => JSON.stringify(value, (_, part: unknown) => {
  if (typeof part === 'bigint') return `${part}n`;
  if (typeof part === 'number') return Object.is(part, -0) ? '#-0' : `#${part}`;
  if (part instanceof Map) return { Map: [...part] };
  return part instanceof Uint8Array ? { Uint8Array: [...part] } : part;
});

export function same<T>(got: T, expected: NoInfer<T>): void {
  if (show(got) !== show(expected)) throw new Error(`expected ${show(expected)}\ngot ${show(got)}`);
}

/** The error with which a call fails, which must be of this class. */
export async function failure<E>(type: new (...given: never[]) => E, call: Promise<unknown>) {
  const error = await call.then(() => 'no error', (thrown: unknown) => thrown);
  if (error instanceof type) return error;
  throw new Error(`expected a ${type.name}, got ${error}`);
}

export async function collect<T>(items: AsyncIterable<T>, into: T[] = []): Promise<T[]> {
  for await (const item of items) into.push(item);
  return into;
}

export const sleep = (milliseconds: number) =>
  new Promise((resume) => setTimeout(resume, milliseconds));

export async function until(condition: () => Promise<boolean>): Promise<void> {
  for (const end = Date.now() + 20_000; !await condition(); await sleep(20)) {
    if (Date.now() > end) throw new Error('the condition never came true');
  }
}

import { BynameError, type Client, type LabEverything, connect } from './explorer_server.js';
import { type Checks, collect, failure, same, until } from './expect.js';

const EVERYTHING: LabEverything = {
  scalars: {
    flag: false, i8: -128, i16: 2, i32: 0, i64: -(2n ** 63n), u8: 255, u16: 6, u32: 7,
    u64: 2n ** 64n - 1n, f32: -Infinity, f64: -0, color: 'blue', level: 'high',
    rights: ['write', 'own'],
  },
  from: 'n1 "é😀\\": ,12345678901234567890 \r\n\0',
  blob: Uint8Array.of(0, 255, 34),
  tree: { value: 1, children: [{ value: 2, children: [], link: null }], link: null },
  grid: [[1, 2], [], [3]],
  fixed: [4, 5],
  gaps: [null, 0],
  by_number: new Map([[-1n, []], [9007199254740993n, ['x']]]),
  by_flag: new Map([[false, 'low'], [true, 'high']]),
  by_color: { red: NaN, blue: 9007199254740994 },
  by_pair: new Map([[[1, 2], null], [[3, 4], 5]]),
  twice: [null],
  maybe_list: [],
  choices: [{ none: null }, { int32: 0 },
    { Item: { sku: 'A', count: 3, note: '' } }, { list: [1] }],
  tuple: ['green', [1], null],
  when: '2030-01-02T03:04:05.000000001Z',
  wait: '1.500s',
  marks: ['7', '\n', 'é'],
  lookalikes: {
    m: 1, M: 2, user_id: 'a', userid: 'b', descriptor: 'MW', letters: { 7: 'é' },
    LettersEntry: true,
  },
};

/** Never run: the compiler must refuse each line. */
export function mistakes({ lab: { Lab }, odd }: Client) {
  // @ts-expect-error A required argument is missing.
  void Lab.note({ number: 1n });
  // @ts-expect-error There is no such argument.
  void Lab.note({ text: '', numbr: 1n });
  // @ts-expect-error There is no such enumerator.
  void Lab.order({ order: { color: 'mauve' } });
  // @ts-expect-error A 64-bit result is no number.
  void Lab.take().then((value): number => value.scalars.i64);
  // @ts-expect-error It reads a stream.
  void Lab.gather;
  // @ts-expect-error A stream is no promise.
  void odd.Names.faults().then;
}

const streamsEnd = (client: Client) => until(async () => await client.lab.Lab.streams() === 0);

export const checks: Checks = {
  async 'every type arrives and returns unchanged'(address) {
    const { Lab } = connect(address).lab;
    same(await Lab.keep({ value: EVERYTHING }), undefined);
    same(await Lab.take(), EVERYTHING);
  },

  async 'arguments may leave things out, and have other spellings'(address) {
    const { Lab } = connect(`http://${address}/`).lab;
    const blob = new Uint8Array(100_000).map((_, i) => i);
    await Lab.keep({ value: { scalars: { i64: 5, i32: undefined }, when: new Date(1500), blob } });
    const kept = await Lab.take();
    same([kept.scalars.i64, kept.scalars.i32, kept.when], [5n, 5, '1970-01-01T00:00:01.500Z']);
    same(kept.blob, blob);
  },

  async 'random 64-bit integers and doubles are exact'(address) {
    let state = 19n;
    const next = () =>
      (state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n));
    const counts = Array.from({ length: 640 },
      (_, i) => BigInt.asIntN(64, next()) >> BigInt(i % 64));
    const doubles = new Float64Array(BigUint64Array.from(counts, next).buffer);
    const order = {
      lines: counts.map((count) => ({ sku: `${count}`, count })),
      prices: Object.fromEntries(counts.map((count, i) =>
        [`k${1000 + i}`, i % 2 ? doubles[i]! : Number(count)])),
    };
    const { lines, prices } = await connect(address).lab.Lab.order({ order });
    same({ lines, prices }, order);
  },

  async 'a value that would change on its way is refused with its path'(address) {
    const { Lab } = connect(address).lab;
    const error = await failure(BynameError, Lab.order({ order: { lines: [{ count: 2 ** 53 }] } }));
    same([error.code, error.notStarted, error.message], ['INVALID_ARGUMENT', true,
      'order.lines[0].count: the number 9007199254740992 may have been rounded; pass a bigint']);
    same((await failure(BynameError, Lab.keep({ value: { when: new Date(NaN) } }))).message,
      'value.when: the date is invalid');
    const mistyped = { text: '', numbr: 1 };
    const { message } = await failure(BynameError, Lab.note(mistyped));
    same(message.includes('did you mean "number"'), true);
  },

  async 'names that mean something to JavaScript work'(address) {
    const { Names } = connect(address).odd;
    same(await Names.then_({ dividend: 7 }), { result: 3, rest: 1 });
    const counts = [Object.fromEntries([['__proto__', 2n], ['toString', 3n]])];
    same(await Names.new({ ['__proto__']: { constructor: 2n ** 60n, counts } }),
      { constructor: 2n ** 60n, counts });
    same(await connect(address).odd.name.Later.length(), 3);
  },

  async 'an error has its code, and says whether the method ran'(address) {
    const { Lab } = connect(address).lab;
    const error = await failure(BynameError, Lab.shout({ text: 'gone', fail: true }));
    same([error.code, error.message, error.notStarted, error.details],
      ['NOT_FOUND', 'gone', false, []]);
    same((await failure(BynameError, Lab.note({ text: '', number: -1 }))).notStarted, true);
  },

  async 'a stream gives its items, and then its error'(address) {
    const { lab: { Lab }, odd } = connect(address);
    same(await collect(Lab.count({ to: 0 })), []);
    const items: bigint[] = [];
    const error = await failure(BynameError, collect(Lab.count({ to: 20_000, fail: true }), items));
    same(items, Array.from({ length: 20_000 }, (_, i) => BigInt(i + 1)));
    same([error.code, error.message], ['ABORTED', 'the count was spoiled']);
    same(await collect(odd.Names.faults()),
      [{ error: { code: 5, status: 'NOT_FOUND', message: 'only an item' } }]);
  },

  async 'leaving a loop, a signal and a timeout each end a stream in the server'(address) {
    const client = connect(address);
    const endless = { to: 1e9, pause_ms: 5 };
    for await (const item of client.lab.Lab.count(endless)) if (item === 2n) break;
    await streamsEnd(client);

    const stopper = new AbortController();
    const items = client.lab.Lab.count(endless, { signal: stopper.signal });
    await items.next();
    stopper.abort(new RangeError('enough'));
    same((await failure(RangeError, collect(items))).message, 'enough');
    await failure(RangeError, client.lab.Lab.take({}, { signal: stopper.signal }));
    await streamsEnd(client);

    const late =
      await failure(BynameError, collect(client.lab.Lab.count(endless, { timeoutMs: 50 })));
    same(late.code, 'DEADLINE_EXCEEDED');
    await streamsEnd(client);
  },

  async 'a plain fetch can ask for 64-bit integers as strings'(address) {
    const response = await fetch(`http://${address}/rpc/lab.Lab.order`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'byname-int64': 'string' },
      body: '[{"lines":[{"count":"9007199254740993"}]}]',
    });
    same((await response.json()).lines[0].count, '9007199254740993');
  },
};

import { type Checks, collect, failure, same, until } from './expect.js';
import {
  BynameError, type Client, type TestCounter, connect, referenceOf, release,
} from './objects_server.js';

/** Never run: the compiler must refuse each line. */
export async function mistakes({ test: { Maker, Callbacks } }: Client, counter: TestCounter) {
  // @ts-expect-error It is of another class.
  void counter.absorb({ other: await Maker.note({ text: '' }) });
  // @ts-expect-error The pointer may be null.
  void (await Maker.make_unique()).value;
  // @ts-expect-error It needs a callback.
  void Callbacks.map;
}

export const checks: Checks = {
  async 'an object has methods, makes others, and is an argument'(address) {
    const { Maker, Counter, Callbacks } = connect(address).test;
    const counter = await Maker.make({ start: 40 });
    same(await counter.add({ amount: 2 }), 42n);
    same(await counter.absorb({ other: await counter.child() }), 84n);
    same(await counter.absorb({ other: await Maker.tally() }), 84n);
    same(await collect(counter.count({ times: 2 })), [85n, 86n]);
    same(await Counter(referenceOf(counter)).value(), 86n);
    same(await Callbacks.progress({ steps: 3 }), 3);
  },

  async 'objects travel within containers and streams'(address) {
    const { Maker } = connect(address).test;
    const made = await Maker.make_labelled({ labels: ['a', 'b'] });
    await made['b']?.counter?.add({ amount: 5 });
    same(await Maker.sum({ all: Object.values(made) }), 5n);
    const streamed = await collect(Maker.make_stream({ count: 2 }));
    same(await Promise.all(streamed.map((counter) => counter?.value())), [0n, 1n]);
    same(await Maker.make_unique({ null: true }), null);
  },

  async 'an object is released by release, and by await using'(address) {
    const { Maker, Probe } = connect(address).test;
    const counter = await Maker.make();
    await release(counter);
    await release(counter);
    same((await failure(BynameError, counter.value())).code, 'NOT_FOUND');
    let reference;
    {
      await using scoped = await Maker.make({ label: 'scoped' });
      reference = scoped;
    }
    same((await failure(BynameError, reference.value())).code, 'NOT_FOUND');
    await until(async () => (await Probe.destroyed()).includes('scoped'));
  },
};

import { BynameError, type Client, connect } from './arrays_server.js';
import { type Checks, failure, same } from './expect.js';

/** Never run: the compiler must refuse each line. */
export function mistakes({ t: { Eigen } }: Client) {
  // @ts-expect-error A matrix has two axes.
  void Eigen.matrix({ value: [1, 2] });
}

export const checks: Checks = {
  async 'arrays of any rank and number type return unchanged'(address) {
    const { Arrays, Eigen } = connect(address).t;
    const rows = [Float64Array.of(1, NaN), Float64Array.of(-0, 4)];
    same<number[][]>(await Eigen.transposed({ value: rows }), [[1, -0], [NaN, 4]]);
    same(await Arrays.int64s({ value: [[[1, 2n ** 62n + 1n]]] }), [[[1n, 2n ** 62n + 1n]]]);
    same(await Arrays.uint8s({ value: Uint8Array.of(1, 255) }), [1, 255]);
    same(await Arrays.complex128s({ value: [[1, -Infinity]] }), [[1, -Infinity]]);
    same(await Arrays.doubles({ value: Infinity }), Infinity);
    same((await failure(BynameError, Eigen.matrix3({ value: [[1]] }))).code, 'INVALID_ARGUMENT');
  },

  async 'free-form JSON is exact, and keeps numbers and strings apart'(address) {
    const { Json } = connect(address).t;
    const value = { b: [2n ** 64n - 1n, '18446744073709551615', 'n1', 1e20, -7, 0.5], a: null };
    same(await Json.ordered({ value }), value);
    same(await Json.maybe({ value: [null] }), [null]);
    same((await failure(BynameError, Json.ordered({ value: { mean: NaN } }))).message,
      'value.mean: only a float can be NaN');
  },

  async 'a subtype says what it is'(address) {
    const shape = await connect(address).t.Shapes.shape({ value: { Square: { side: 3 } } });
    same(shape && 'Square' in shape && shape.Square.side, 3);
  },
};

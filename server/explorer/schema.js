// Services, methods and types, as byname/v1/dispatcher.proto describes them.

import { ask } from './rpc.js';
import { parseJson } from './json.js';

/** @import { Json } from './json.js' */

/**
 * @typedef {object} MethodInfo
 * @property {string} name
 * @property {string} doc
 * @property {string} signature
 * @property {boolean} client_streaming
 * @property {boolean} server_streaming
 * @property {boolean} has_outputs
 * @property {boolean} takes_self
 * @property {TypeInfo[]} types
 * @property {number} request_type
 * @property {number} reply_type
 *
 * @typedef {{name: string, doc: string, methods: MethodInfo[], built_in: boolean,
 *   of_objects: boolean}} Service
 * @typedef {{name: string, value: number | string, doc: string}} Enumerator
 * @typedef {{name: string, doc: string, required: boolean, former_names: string[]}} FieldBasics
 * @typedef {{kind: string, name: string, doc: string, length: number, shape: number[],
 *   enumerators: Enumerator[]}} TypeBasics
 * @typedef {FieldBasics & {type: number, default_json: string}} FieldInfo
 * @typedef {TypeBasics & {element: number, key: number, fields: FieldInfo[]}} TypeInfo
 */

/**
 * The same, with types that point at each other.
 * @typedef {FieldBasics & {type: Type, initial: Json | undefined}} Field
 * @typedef {TypeBasics & {element: Type, key: Type, fields: Field[]}} Type
 * @typedef {Omit<MethodInfo, 'types'> &
 *   {types: Type[], request: Type, reply: Type, built_in: boolean}} Method
 *   Its request is a struct of the arguments or, if the client streams, a list of the items.
 */

/** The program's services, then the built-in ones. */
export async function listServices() {
  const reply = /** @type {{services: Service[]}} */ (await ask('byname.v1.Dispatcher.List'));
  return reply.services.sort((a, b) => Number(a.built_in) - Number(b.built_in));
}

/**
 * @param {string} name
 * @param {Service[]} services
 * @param {AbortSignal} signal
 * @returns {Promise<Method>}
 */
export async function resolveMethod(name, services, signal) {
  const { method } = /** @type {{method: MethodInfo}} */ (
    await ask('byname.v1.Dispatcher.Resolve', { name }, signal));
  const types = method.types.map(() => /** @type {Type} */ ({}));
  method.types.forEach((info, index) => Object.assign(types[index], info, {
    element: types[info.element],
    key: types[info.key],
    fields: info.fields.map((field) => ({
      ...field,
      type: types[field.type],
      initial: field.default_json ? parseJson(field.default_json) : undefined,
    })),
  }));
  const sent = types[method.request_type];
  const request = method.client_streaming
    ? { ...sent, kind: 'list', name: `list<${sent.name}>`, element: sent, length: 0 } : sent;
  const service = services.find((one) => one.name === splitName(method.name)[0]);
  const reply = types[method.reply_type];
  return { ...method, types, request, reply, built_in: service?.built_in ?? false };
}

/**
 * A method's service, and its own name.
 * @param {string} name
 */
export function splitName(name) {
  const dot = name.lastIndexOf('.');
  return [name.slice(0, dot), name.slice(dot + 1)];
}

/** @param {Type} type */
export const isChar = (type) => type.name === 'char' && /^u?int8$/.test(type.kind);

/** @param {Type} type */
export const isInteger = (type) => /^u?int/.test(type.kind) && !isChar(type);

/** @param {Type} type */
export const isNumber = (type) => isInteger(type) || ['float', 'double'].includes(type.kind);

/**
 * Whether a map is a JSON object. Any other is an array of pairs.
 * @param {Type} map
 */
export const hasTextKeys = (map) =>
  isInteger(map.key) || isChar(map.key) ||
  ['string', 'bool', 'enum', 'object'].includes(map.key.kind);

/**
 * Whether null is one of the type's values. If not, it stands for a field that is absent.
 * @param {Type} type
 */
export const holdsNull = (type) =>
  ['optional', 'void', 'map', 'json'].includes(type.kind) || (type.kind === 'list' && !type.length);

/**
 * Whether an optional's value is written as [value], because that value may itself be null.
 * @param {Type} optional
 */
export const wrapsValue = (optional) =>
  ['optional', 'void', 'json'].includes(optional.element.kind);

/**
 * Whether each element is a pair of a real and an imaginary part.
 * @param {Type} array
 */
export const isComplex = (array) => array.element.kind === 'tuple';

/** @param {Type} array */
export const numberTypeOf = (array) =>
  (isComplex(array) ? array.element.fields[0].type : array.element);

/**
 * Those that a caller must give.
 * @param {Method} method
 */
export const neededCallbacks = (method) => (method.client_streaming ? []
  : method.request.fields.filter(({ required, type }) => required && type.kind === 'callback'));

/**
 * Whether a browser, or any caller with only HTTP, can call it.
 * @param {Method} method
 */
export const callsOverHttp = (method) =>
  !method.client_streaming && neededCallbacks(method).length === 0;

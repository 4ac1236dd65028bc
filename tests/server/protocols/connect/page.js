// Runs in the browser: one way to make a call with each library.

import { createFileRegistry, fromBinary, fromJson, toBinary, toJson } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { createClient } from '@connectrpc/connect';
import { createConnectTransport, createGrpcWebTransport } from '@connectrpc/connect-web';
import { GrpcWebClientBase, MethodDescriptor } from 'grpc-web';

const schema = new Uint8Array(await (await fetch('/schema')).arrayBuffer());
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, schema));

async function withConnect(transport, method, request, { headers, leaveAfter }, outcome) {
  const leaving = new AbortController();
  const answer = createClient(method.parent, transport)[method.localName](request, {
    headers,
    signal: leaving.signal,
    timeoutMs: 600_000,
    onHeader: (got) => { outcome.header = got.get('x-early'); },
    onTrailer: (got) => { outcome.trailer = got.get('x-late-bin'); },
  });
  try {
    for await (const reply of method.methodKind === 'unary' ? [await answer] : answer) {
      if (outcome.replies.push(reply) === leaveAfter) return leaving.abort();
    }
  } catch (error) {
    Object.assign(outcome, { code: error.code, message: error.rawMessage });
  }
}

function withGrpcWeb(format, baseUrl, method, request, { headers = {}, leaveAfter }, outcome) {
  const path = `/${method.parent.typeName}/${method.name}`;
  const descriptor = new MethodDescriptor(path, method.methodKind, Object, Object,
    (message) => toBinary(method.input, message), (bytes) => fromBinary(method.output, bytes));
  const stream = new GrpcWebClientBase({ format })
    .serverStreaming(baseUrl + path, request, headers, descriptor);
  return new Promise((resolve) => {
    stream.on('metadata', (got) => { outcome.header = got['x-early']; });
    stream.on('status', (got) => { outcome.trailer = got.metadata?.['x-late-bin']; });
    stream.on('data', (reply) => {
      if (outcome.replies.length === leaveAfter) return;
      if (outcome.replies.push(reply) === leaveAfter) resolve(stream.cancel());
    });
    stream.on('error', ({ code, message }) => resolve(Object.assign(outcome, { code, message })));
    stream.on('end', resolve);
  });
}

export async function call(library, baseUrl, name, json, options) {
  const [service, methodName] = name.split('/');
  const method = registry.getService(service).methods.find((each) => each.name === methodName);
  const outcome = { replies: [] };
  const words = [method, fromJson(method.input, json), options, outcome];
  await {
    connect: () => withConnect(createConnectTransport({ baseUrl, useBinaryFormat: true }), ...words),
    'connect in JSON': () => withConnect(createConnectTransport({ baseUrl }), ...words),
    'connect-web as gRPC-Web': () => withConnect(createGrpcWebTransport({ baseUrl }), ...words),
    'grpc-web': () => withGrpcWeb('binary', baseUrl, ...words),
    'grpc-web as text': () => withGrpcWeb('text', baseUrl, ...words),
  }[library]();
  const plain = (reply) => toJson(method.output, reply, { alwaysEmitImplicit: true });
  return { ...outcome, replies: outcome.replies.map(plain) };
}

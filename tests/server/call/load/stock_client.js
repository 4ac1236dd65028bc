// Makes the calls that stock_clients.py lists, all at once on one grpc-js channel with its default
// settings, and prints each that fails.
import { readFileSync } from 'node:fs';
import grpc from '@grpc/grpc-js';

const client = new grpc.Client(process.argv[2], grpc.credentials.createInsecure(), {
  'grpc.max_receive_message_length': -1,
  'grpc.enable_http_proxy': 0,
});
const padding = Buffer.alloc(4 << 20, 'x');
const same = (bytes) => bytes;

function call(line) {
  const [path, head, size, replyBytes] = line.split(' ');
  const request = Buffer.concat([Buffer.from(head, 'hex'), padding.subarray(0, Number(size))]);
  return new Promise((done) => {
    client.makeUnaryRequest(path, same, same, request, (error, reply) => {
      if (error || reply.length !== Number(replyBytes)) console.log(`failed: ${error}`);
      done();
    });
  });
}

await Promise.all(readFileSync(0, 'utf8').trim().split('\n').map(call));
client.close();

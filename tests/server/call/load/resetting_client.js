// Lets many deadlines pass beside an open stream, and prints what the stream then answers.
import { once } from 'node:events';
import grpc from '@grpc/grpc-js';

const client = new grpc.Client(process.argv[2], grpc.credentials.createInsecure(), {
  'grpc.enable_http_proxy': 0,
});
const json = new grpc.Metadata();
json.set('byname-format', 'json');
const encode = (value) => Buffer.from(JSON.stringify(value));
const stream = client.makeBidiStreamRequest('/t.Streams/twice', encode, JSON.parse, json);

async function twice(number) {
  stream.write(number);
  return (await once(stream, 'data'))[0];
}

function expire() {
  return new Promise((done) => {
    const options = { deadline: Date.now() + 200 };
    client.makeUnaryRequest('/t.Streams/nap', encode, JSON.parse, ['k', 60000], json, options, done);
  });
}

function cancel() {
  return new Promise((done) => {
    const call = client.makeUnaryRequest('/t.Streams/nap', encode, JSON.parse, ['k', 60000], json, done);
    twice(0).then(() => call.cancel());
  });
}

stream.setMaxListeners(0);
await twice(1);
await Promise.all(Array.from({ length: 500 }, expire));
for (let count = 0; count < 1500; ++count) await cancel();
console.log(await twice(21));
stream.end();
await once(stream, 'end');
client.close();

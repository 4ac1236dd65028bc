// add as a tool of the official TypeScript SDK, set up the quickest way that it offers: one session
// whose server and transport are kept, and replies in plain JSON.

import { randomUUID, webcrypto } from 'node:crypto';
import { createServer } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

// Node.js 18 lacks this global.
globalThis.crypto ??= webcrypto;

const server = new McpServer({ name: 'peer', version: '1' });
server.registerTool('bench-Work-add',
  { inputSchema: { a: z.number().int(), b: z.number().int() }, outputSchema: { result: z.number().int() } },
  ({ a, b }) => {
    const structuredContent = { result: a + b };
    return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }], structuredContent };
  });
const transport = new StreamableHTTPServerTransport(
  { sessionIdGenerator: randomUUID, enableJsonResponse: true });
await server.connect(transport);

// The load repeats one request, but a session's requests need distinct ids.
let nextId = 1_000_000;
const [host, port] = process.argv[2].split(':');
createServer((request, response) => {
  let body = '';
  request.on('data', (piece) => { body += piece; });
  request.on('end', () => {
    const message = JSON.parse(body);
    message.id = nextId++;
    transport.handleRequest(request, response, message);
  });
}).listen(port, host);

// Calls tools with the official TypeScript client: node mcp_client.mjs CALLS (URL | COMMAND ARG…)
import { createRequire } from "node:module";

// The SDK at the top of node_modules is an old one, which another server pins.
const require = createRequire(import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js"));
const part = (name) => require(`@modelcontextprotocol/sdk/client/${name}.js`);

const [calls, target, ...args] = process.argv.slice(2);
const client = new (part("index").Client)({ name: "test", version: "1" });
await client.connect(
  args.length
    ? new (part("stdio").StdioClientTransport)({ command: target, args, env: process.env })
    : new (part("streamableHttp").StreamableHTTPClientTransport)(new URL(target)),
);
const { tools } = await client.listTools();
const results = [];
let progress = 0;
for (const call of JSON.parse(calls)) {
  results.push(await client.callTool(call, undefined, { onprogress: () => progress++ }));
}
await client.close();
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results, progress }));

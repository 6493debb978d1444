// Usage: node list-tools.js URL KEY [TOOL ARGUMENTS]
// Prints the names that the official SDK's listTools gives, as JSON. With a
// tool, it also calls that, and so checks the result against its outputSchema.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, key, name, args] = process.argv.slice(2);
const client = new Client({ name: "list-tools", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${key}` } } }));
const { tools } = await client.listTools();
if (name && (await client.callTool({ name, arguments: JSON.parse(args) })).isError) {
  throw new Error(`${name} failed`);
}
console.log(JSON.stringify(tools.map((tool) => tool.name)));
await client.close();

// node sdk.js 1|2 lists the tools at $URL with that version of the TypeScript
// SDK, and prints the result of $TOOL. Without $KEY it signs in through $BROWSER.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";

const first = process.argv[2] === "1";
const modules = first ? ["index", "auth", "streamableHttp"].map((name) => `sdk/client/${name}.js`) : ["client"];
const { Client, StreamableHTTPClientTransport, UnauthorizedError } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);
const { URL: endpoint, TOOL, KEY, BROWSER } = process.env;

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  return client;
}

async function signIn() {
  const server = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const callback = once(server, "request");
  const redirectUrl = `http://127.0.0.1:${server.address().port}/callback`;
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadata: { client_name: "SDK", redirect_uris: [redirectUrl] },
    redirectToAuthorization: (url) => execFileSync(BROWSER, [url.href]),
  };
  for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
    authProvider[name] = () => kept[name];
    authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
  }
  const transport = new StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
  await connect(transport).catch((error) => {
    if (!(error instanceof UnauthorizedError)) throw error;
  });
  const [request] = await callback;
  const answer = new URL(request.url, redirectUrl).searchParams;
  await transport.finishAuth(first ? answer.get("code") : answer);
  server.close();
  return { authProvider };
}

const options = KEY ? { requestInit: { headers: { Authorization: `Bearer ${KEY}` } } } : await signIn();
const client = await connect(new StreamableHTTPClientTransport(new URL(endpoint), options));
const { tools } = await client.listTools();
const { name } = tools.find((tool) => tool.name === TOOL);
console.log(JSON.stringify((await client.callTool({ name, arguments: {} })).structuredContent));
await client.close();

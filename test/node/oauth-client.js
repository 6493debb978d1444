// The official TypeScript SDK as a client that signs in: node oauth-client.js ENDPOINT TOOL PORT.
// /start leads a browser to the authorization that the first 401 led to, /callback
// shows the tool's result, and /again calls it once more after a refresh.
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [endpoint, tool, port] = process.argv.slice(2);
const redirectUrl = `http://127.0.0.1:${port}/callback`;
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "<script>document.title='run'</script>", redirect_uris: [redirectUrl] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  redirectToAuthorization: (url) => void (kept.authorization = url.href),
};
const transport = () => new StreamableHTTPClientTransport(new URL(endpoint), { authProvider });

async function call(through) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(through);
  const result = await client.callTool({ name: tool, arguments: {} });
  await client.close();
  return JSON.stringify(result.structuredContent ?? result);
}

const first = transport();
await call(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});

createServer(async (request, response) => {
  const url = new URL(request.url, redirectUrl);
  response.setHeader("Content-Type", "text/plain");
  try {
    switch (url.pathname) {
      case "/start":
        return response.writeHead(302, { Location: kept.authorization }).end();
      case "/callback":
        await first.finishAuth(url.searchParams.get("code"));
        return response.end(await call(transport()));
      case "/again":
        kept.tokens.access_token = "stale";
        return response.end(await call(transport()));
      default:
        return response.end();
    }
  } catch (error) {
    response.end(`failed: ${error.constructor.name}`);
  }
}).listen(port, "127.0.0.1");

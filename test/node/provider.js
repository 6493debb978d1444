// A real OpenID provider for tests: node provider.js PORT REDIRECT_URI.
// Any password will do. An account's id is its email, which is verified unless
// it starts with "unverified".
import Provider from "oidc-provider";

const [port, redirect] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "gatehouse", client_secret: "a secret for tests", redirect_uris: [redirect] }],
  claims: { email: ["email", "email_verified"] },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, email: id, email_verified: !id.startsWith("unverified") }) }),
});
// Its development pages would fetch a web font.
provider.use(async (ctx, next) => {
  await next();
  if (typeof ctx.body === "string") ctx.body = ctx.body.replace(/@import url\(.*?\);/g, "");
});
provider.listen(port, "127.0.0.1");

// Use every endpoint with both generations of the TypeScript SDK's client, and print what came back.
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from "@modelcontextprotocol/client";

const { URL_OF_SERVICE, KEY, GENERATION, CALLS } = process.env;
const [Client, Transport, options] =
  GENERATION === "1" ? [Client1, Transport1, {}] : [Client2, Transport2, { versionNegotiation: { mode: "auto" } }];
const requestInit = { headers: { Authorization: `Bearer ${KEY}` } };

const answers = [];
for (const [path, name, args] of JSON.parse(CALLS)) {
  const client = new Client({ name: "interop", version: "1" }, options);
  const transport = new Transport(new URL(path, URL_OF_SERVICE), { requestInit });
  await client.connect(transport);
  await client.listTools();
  const answer = { protocol: transport.protocolVersion, ...(await client.callTool({ name, arguments: args })) };
  if (client.getServerCapabilities().resources) {
    const { resources } = await client.listResources();
    answer.resource = await client.readResource({ uri: resources[0].uri });
    answer.prompt = await client.getPrompt({ name: "load_context", arguments: {} });
  }
  answers.push(answer);
  await client.close();
}
console.log(JSON.stringify(answers));

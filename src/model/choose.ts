import { KeyholeError } from "../errors.js";
import type { Settings } from "../settings/schema.js";
import { type FoundServer, findServers } from "./discovery.js";
import type { ModelHost } from "./model.js";
import { ollamaAddress } from "./ollama/address.js";
import { createPatience, Outage } from "./patience.js";

/** A running server's best model for code, as settings. At `--base-url` any model that can chat will do. */
export async function chooseServed(
  settings: Settings,
  host: ModelHost,
  addresses: string[] | undefined,
): Promise<{ model: string; baseUrl: string } | undefined> {
  const pointed = settings.baseUrl !== undefined;
  const servers = await createPatience(
    settings.modelTimeout,
    host,
  )(async (signal) => {
    const found = await findServers(settings, addresses, signal);
    if (pointed && found[0]?.state === "loading") throw new Outage("busy", "The server is loading");
    return found;
  });
  const offers = servers.flatMap(({ kind, baseUrl, models }) =>
    models.map(({ name, isForCode }) => ({ model: `${kind}/${name}`, baseUrl, isForCode })),
  );
  const chosen = offers.find(({ isForCode }) => pointed || isForCode);
  if (chosen) return chosen;
  if (pointed) throw new KeyholeError("model", `The server at ${settings.baseUrl} ${whyUnusable(servers[0])}.`);
  if (offers[0]) {
    const text = `No running server has a coding model; to use what one has, pass --model ${offers[0].model}.`;
    host.emit({ type: "notice", text });
  }
  return undefined;
}

/** Where a model that was named without `--base-url` is served, if anywhere. */
export async function locateServed(kind: string, name: string, host: ModelHost, addresses: string[] | undefined) {
  // Ollama has one address by convention, so no other port need be disturbed.
  if (kind === "ollama" && addresses === undefined && process.env.KEYHOLE_SERVERS === undefined) return ollamaAddress();
  const servers = await findServers({}, addresses, host.signal);
  const ofKind = servers.filter((server) => server.kind === kind);
  const serving = (server: FoundServer) => server.models.some((one) => [name, `${name}:latest`].includes(one.name));
  const server = ofKind.find(serving) ?? (kind === "openai" ? servers.find(serving) : undefined) ?? ofKind[0];
  if (server) return server.baseUrl;
  throw new KeyholeError("model", `No running server was found for ${kind}/${name}; start one, or pass --base-url.`);
}

function whyUnusable(server: FoundServer | undefined): string {
  if (!server) return "does not answer as a model server; start it, or correct --base-url";
  if (server.state === "locked") return "wants an API key; set KEYHOLE_API_KEY to the right one";
  return "lists no model that can chat; load one, or name it with --model";
}

import { z } from "zod";
import type { Settings } from "../settings/schema.js";
import { parametersIn } from "./backend.js";
import { ollamaAddress } from "./ollama/address.js";
import { modelsSchema } from "./openai/dialect.js";
import { Outage } from "./patience.js";
import type { Traits } from "./profiles/profile.js";
import { findProfile } from "./profiles/profiles.js";
import { connect, Refusal } from "./server.js";

export interface FoundServer {
  kind: "ollama" | "openai";
  baseUrl: string;
  /** A `loading` server, or one that is `locked` with a key, lists no models. */
  state: "ready" | "loading" | "locked";
  /** Those that can chat, best for code first. */
  models: { name: string; isForCode: boolean }[];
}

interface Listed extends Traits {
  /** In billions. */
  size?: number;
  isLoaded?: boolean;
}

/** llama-server (old and new), LM Studio and vLLM. */
const USUAL_PORTS = [8080, 9931, 1234, 8000];
const PROBE_TIMEOUT_MS = 3000;

/** For models that have no profile. */
const CODING = /cod(er|e(?!c)|ing)|swe-/i;
/** Below this, being of a newer family does not make up for being small. */
const CAPABLE_BILLIONS = 8;
const NOT_FOR_CHAT = /embed|rerank|minilm|bge-|whisper|[-:]base\b/i;

const tagsSchema = z.object({
  models: z.array(
    z.object({
      name: z.string(),
      remote_host: z.string().optional(),
      details: z.object({ family: z.string().optional(), parameter_size: z.string().optional() }).nullish(),
    }),
  ),
});
const propsSchema = z.object({ chat_template: z.string() });

/** `--base-url` alone if it is given, else `KEYHOLE_SERVERS` if that is set, else the usual local addresses. */
export function candidateAddresses({ baseUrl }: Pick<Settings, "baseUrl">, env = process.env): string[] {
  if (baseUrl !== undefined) return [baseUrl];
  if (env.KEYHOLE_SERVERS === undefined) {
    return [ollamaAddress(env.OLLAMA_HOST ?? ""), ...USUAL_PORTS.map((port) => `http://127.0.0.1:${port}`)];
  }
  const addresses = env.KEYHOLE_SERVERS.split(/[\s,]+/).filter((address) => address !== "");
  return addresses.map((address) => (address.includes("://") ? address : `http://${address}`));
}

/** Asks each address what it serves. The key goes only to a server that the user pointed at, never to a guessed one. */
export async function findServers(
  settings: Pick<Settings, "baseUrl" | "apiKey">,
  addresses = candidateAddresses(settings),
  signal?: AbortSignal,
): Promise<FoundServer[]> {
  const limit = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const either = signal ? AbortSignal.any([signal, limit]) : limit;
  const keyFor = (address: string) => (address === settings.baseUrl ? settings.apiKey : undefined);
  const found = await Promise.all(addresses.map((address) => identify(address, keyFor(address), either)));
  signal?.throwIfAborted();
  return found.filter((server) => server !== undefined);
}

async function identify(
  address: string,
  key: string | undefined,
  signal: AbortSignal,
): Promise<FoundServer | undefined> {
  const server = connect(address, key);
  const compatible = { kind: "openai", baseUrl: `${server.root}/v1`, models: [] as FoundServer["models"] } as const;
  const [listing, tags] = await Promise.allSettled([
    server.json("/v1/models", modelsSchema, { signal }),
    server.json("/api/tags", tagsSchema, { signal }),
  ]);
  const listed = listing.status === "fulfilled" ? listing.value.data : undefined;
  const isLlamaServer = listed?.some(({ owned_by }) => owned_by === "llamacpp");
  const ask = <T>(path: string, schema: z.ZodType<T>) => server.json(path, schema, { signal }).catch(() => undefined);
  // llama-server imitates Ollama's list.
  if (tags.status === "fulfilled" && !isLlamaServer) {
    const loaded = (await ask("/api/ps", tagsSchema))?.models ?? [];
    // A remote model would send the user's code off this machine, so it is used only when named.
    const models = tags.value.models
      .filter((model) => !model.remote_host)
      .map(({ name, details }) => ({
        name,
        architecture: details?.family,
        size: parametersIn(details?.parameter_size ?? ""),
        isLoaded: loaded.some((one) => one.name === name),
      }));
    return { kind: "ollama", baseUrl: server.root, state: "ready", models: rank(models) };
  }
  if (listed) {
    const template = isLlamaServer ? (await ask("/props", propsSchema))?.chat_template : undefined;
    return { ...compatible, state: "ready", models: rank(listed.map(({ id }) => ({ name: id, template }))) };
  }
  const error: unknown = listing.status === "rejected" ? listing.reason : undefined;
  if (error instanceof Outage && error.kind === "busy") return { ...compatible, state: "loading" };
  return error instanceof Refusal && error.status === 401 ? { ...compatible, state: "locked" } : undefined;
}

/** Models for code come first: one that is loaded, then those of today's families, then the largest. */
function rank(listed: Listed[]): FoundServer["models"] {
  const rated = listed
    .filter(({ name }) => !NOT_FOR_CHAT.test(name))
    .map(({ size, isLoaded = false, ...traits }) => {
      const { name } = traits;
      const isCurrent = findProfile(traits).isForCode;
      const isForCode = isCurrent || CODING.test(name.split(/[/\\]/).at(-1) ?? name);
      const billions = size ?? parametersIn(name) ?? 0;
      const merits = [isForCode, isForCode && isLoaded, isCurrent && billions >= CAPABLE_BILLIONS, billions].map(
        Number,
      );
      return { name, isForCode, merits };
    });
  rated.sort((a, b) => b.merits.map((merit, at) => merit - (a.merits[at] ?? 0)).find(Boolean) ?? 0);
  return rated.map(({ name, isForCode }) => ({ name, isForCode }));
}

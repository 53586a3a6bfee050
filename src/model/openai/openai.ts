import { KeyholeError } from "../../errors.js";
import { capWindow, DEFAULT_WINDOW, type OpenBackend, parametersIn } from "../backend.js";
import type { ModelHost } from "../model.js";
import { createPatience } from "../patience.js";
import { findProfile } from "../profiles/profiles.js";
import { connect, Refusal, type Server } from "../server.js";
import { createChat } from "./chat.js";
import { type Dialect, modelsSchema, type Recognise, type Target } from "./dialect.js";
import { recognise as llamaServer } from "./llama-server.js";
import { recognise as lmStudio } from "./lm-studio.js";
import { recognise as ollama } from "./ollama.js";
import { recognise as vllm } from "./vllm.js";

const DIALECTS: Recognise[] = [vllm, llamaServer, lmStudio, ollama];

/** Any server that speaks OpenAI's chat protocol, with what its own kind adds: the window, counts and scoring. */
export const open: OpenBackend = async (model, settings, host) => {
  if (settings.baseUrl === undefined) {
    throw new KeyholeError("model", `No server was found for openai/${model}; start one, or pass --base-url.`);
  }
  const server = connect(settings.baseUrl, settings.apiKey);
  // An address with some other path is a gateway's, and is used as it is.
  const given = settings.baseUrl.replace(/\/+$/, "");
  const baseUrl = new URL(given).pathname === "/" ? `${given}/v1` : given;
  const patiently = createPatience(settings.modelTimeout, host);
  const models = await patiently((signal) => listModels(server, signal));
  // A server with one model mostly answers to any name.
  const listed = models.find(({ id }) => id === model) ?? (models.length === 1 ? models[0] : undefined);
  const target = { server, model, listed, wantedWindow: settings.window, patiently };
  const dialect = await findDialect(target, host);
  const profile = dialect.profile ?? findProfile({ name: listed?.id ?? model });
  return {
    id: `openai/${model}`,
    baseUrl,
    window: capWindow(settings.window, dialect.window, host),
    parameters: dialect.parameters || (listed?.meta?.n_params ?? 0) / 1e9 || parametersIn(listed?.id ?? model),
    profile,
    supportsTools: dialect.supportsTools ?? true,
    count: dialect.count,
    scorer: dialect.scorer,
    generate: createChat(target, baseUrl, dialect, profile),
  };
};

/** This first call also finds out whether the server is there, has finished loading, and takes the key. */
async function listModels(server: Server, signal: AbortSignal) {
  try {
    return (await server.json("/v1/models", modelsSchema, { signal })).data;
  } catch (error) {
    if (error instanceof Refusal && error.status === 404) return [];
    throw error;
  }
}

async function findDialect(target: Target, host: ModelHost): Promise<Dialect> {
  for (const recognise of DIALECTS) {
    const dialect = await target.patiently((signal) => recognise(target, signal));
    if (dialect) return dialect;
  }
  const listedWindow = target.listed?.context_length ?? target.listed?.max_context_length;
  if (listedWindow) return { window: listedWindow };
  if (target.wantedWindow) return { window: target.wantedWindow };
  const text = `The server does not tell its window, so ${DEFAULT_WINDOW} tokens is assumed; --window sets another.`;
  host.emit({ type: "notice", text });
  return { window: DEFAULT_WINDOW };
}

import { Agent, fetch as undiciFetch } from "undici";
import type { z } from "zod";
import { KeyholeError, messageOf } from "../errors.js";
import { ServerOverflow } from "./backend.js";
import { parseJson } from "./json.js";
import { limited } from "./limited.js";
import { ToolsUnsupported } from "./model.js";
import { Outage } from "./patience.js";

/** Both limits default to five minutes, and a slow machine is silent for longer while it reads a prompt. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

const OVERFLOW =
  /exceeds? the (available )?context|exceed_context_size|context size has been exceeded|longer than the (context|maximum model) length|maximum context length|context_length_exceeded|context length of only|n_keep.*n_ctx|context (length|window).*(exceeded|overflow)|no user query found/i;
const NAMED_WINDOW = /(?:context size \(|context length (?:is|of only) |n_ctx\\?"?: ?)(\d+)/;
/** llama-server's words, then those of Ollama's parsers: gpt-oss, Qwen (Go's XML errors), Qwen3 and GLM, Mistral. */
const UNREADABLE_REPLY =
  /^Failed to parse (input|tool call)|does not match the expected \S+ format|^error parsing tool call|^XML syntax error|^expected element type|^failed to parse (XML|JSON)|^incomplete GLM tool call|^empty function name|^mismatched arg_key|^tool '.*' not found/;
const NO_TOOLS =
  /requires --(jinja|enable-auto-tool-choice)|(not|that) support (tool|function call)|\b(tools?|(tool|function) (use|calling))\W+(is |are )?not supported|(unknown|unsupported|unrecognized)[\w ]*\W+tools\b|"loc": ?\["body", ?"tools"\]/i;
const LONGEST_QUOTE = 300;
/** Refused requests count against a rate limit too. */
const RATE_LIMIT_PAUSE_MS = 5000;

/** The server understood, and said no. Asking again would not help. */
export class Refusal extends KeyholeError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super("model", message);
  }
}

/** The server could not parse the model's reply: it holds a malformed call, or the cap cut a character in two. */
export class Garbled extends KeyholeError {
  constructor(readonly reason: string) {
    super("model", `The server could not read the model's reply (${reason}); run again.`);
  }
}

export interface Call {
  /** Sent as JSON with a POST. Without it the call is a GET. */
  body?: unknown;
  signal?: AbortSignal;
}

export interface Server {
  /** The address without `/v1`. Paths start from here. */
  root: string;
  /** For client libraries that read a stream: it has no time limit, carries the key, and throws on any status but success. */
  fetch: typeof fetch;
  json<T>(path: string, schema: z.ZodType<T>, call: Call): Promise<T>;
  /** For a feature that the server may lack: undefined unless the answer has the right shape. */
  probe<T>(path: string, schema: z.ZodType<T>, call: Call): Promise<T | undefined>;
  /** Turns whatever a client library threw into an overflow, an outage or a sentence for the user. */
  explain(error: unknown): Error;
}

export function connect(baseUrl: string, apiKey: string | undefined): Server {
  const root = baseUrl.replace(/(\/v1)?\/*$/, "");
  if (/^\w+:\/\/[^/]*@/.test(root)) {
    throw new KeyholeError("input", "A server's address cannot hold a password; set KEYHOLE_API_KEY instead.");
  }
  const key = apiKey?.trim();
  if (key && /[^ -~]/.test(key)) {
    throw new KeyholeError("input", "The API key holds a character that cannot be sent; copy it again.");
  }
  // Servers echo a wrong key back, so all that they say passes through here.
  const quote = (text: string) =>
    (key ? text.replaceAll(key, "[API key]") : text).replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE);

  function failure(said: string, status?: number, retryAfter?: string | null): Error {
    const words = quote(complaintIn(said));
    // This comes first because it quotes the reply, which may hold any words.
    if (UNREADABLE_REPLY.test(words)) return new Garbled(words);
    if (OVERFLOW.test(said)) {
      const limit = NAMED_WINDOW.exec(said)?.[1];
      return new ServerOverflow(`The server found the prompt too long: ${words}`, limit ? Number(limit) : undefined);
    }
    if (NO_TOOLS.test(words)) {
      return new ToolsUnsupported(`The server at ${root} refused tools (${words}); pass --protocol text.`);
    }
    if (status === 503) return new Outage("busy", words, pauseIn(retryAfter));
    if (status === 429) return new Outage("busy", words, pauseIn(retryAfter) ?? RATE_LIMIT_PAUSE_MS);
    if (status === undefined || (status >= 500 && status !== 501)) {
      return new Outage("lost", `The server at ${root} failed (${words || `HTTP ${status}`})`);
    }
    const advice = status === 401 || status === 403 ? "set KEYHOLE_API_KEY to its key" : "check --model and --base-url";
    return new Refusal(status, `The server at ${root} refused the request (HTTP ${status}: ${words}); ${advice}.`);
  }

  function explain(error: unknown): Error {
    if (error instanceof KeyholeError || error instanceof Outage || error instanceof ServerOverflow) return error;
    return error instanceof Error && error.cause instanceof Error ? explain(error.cause) : failure(describe(error));
  }

  const send = async (url: string | URL | Request, init: RequestInit = {}, isStream = false) => {
    const headers = new Headers(init.headers);
    if (key) headers.set("authorization", `Bearer ${key}`);
    else headers.delete("authorization");
    const { method, body, signal } = init;
    const options = { method, body: body as string | undefined, signal, headers: [...headers], dispatcher };
    const response = limited((await undiciFetch(String(url), options)) as Response, root, isStream);
    if (!response.ok) throw failure(await response.text(), response.status, response.headers.get("retry-after"));
    return response;
  };

  async function read<T>(path: string, schema: z.ZodType<T>, { body, signal }: Call): Promise<T | undefined> {
    const post = { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
    try {
      const response = await send(root + path, body === undefined ? { signal } : { ...post, signal });
      return schema.safeParse(parseJson(await response.text())).data;
    } catch (error) {
      throw explain(error);
    }
  }

  return {
    root,
    fetch: (url, init) => send(url, init, true),
    explain,
    async json(path, schema, call) {
      const answer = await read(path, schema, call);
      if (answer !== undefined) return answer;
      throw new KeyholeError("model", `${root}${path} does not answer as expected; check --model and --base-url.`);
    },
    probe: (path, schema, call) =>
      read(path, schema, call)
        // A server may close an idle connection just as it is reused. That is no sign that it lacks the feature.
        .catch((error) =>
          error instanceof Outage && error.kind === "lost" ? read(path, schema, call) : Promise.reject(error),
        )
        .catch((error) => {
          if (call.signal?.aborted || (error instanceof Outage && error.kind === "busy")) throw error;
          return undefined;
        }),
  };
}

/** `Retry-After` holds seconds or a date. */
function pauseIn(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const pause = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(pause) ? undefined : pause;
}

/** A refused connection to `localhost` has a code and no message. */
function describe(error: unknown): string {
  return error instanceof AggregateError ? messageOf(error.errors[0]) : messageOf(error);
}

/** The message in an error body, which may be flat, nested, or JSON within JSON. */
function complaintIn(body: unknown): string {
  const value = typeof body === "string" ? parseJson(body) : body;
  if (typeof value !== "object" || value === null) return String(body);
  if ("error" in value && value.error) return complaintIn(value.error);
  return "message" in value ? complaintIn(value.message) : JSON.stringify(value);
}

import { createRequire } from "node:module";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { KeyholeError, messageOf } from "../errors.js";
import type { Tree } from "./tree.js";

type Variables = Record<string, string>;
type Address = { command: string; args: string[]; env: Variables } | { url: string; headers: Variables };

/** One of the user's MCP servers, which may still be starting. */
export interface McpServer {
  name: string;
  client: Promise<Client>;
}

export interface McpTool {
  /** `SERVER__TOOL`. */
  name: string;
  description: string;
  schema: object;
  isReadOnly: boolean;
  /** The result as text. One that is an error is thrown as a `KeyholeError`. */
  call(args: Record<string, unknown>, timeoutSeconds: number): Promise<string>;
}

export type McpClients = ReturnType<typeof createMcpClients>;

const LAST_WORDS = 500;
const MOST_PAGES = 50;

/** Keeps one connection to each server, since many hold state such as an open browser. */
export function createMcpClients(tree: Tree) {
  const open = new Map<string, { client: Promise<Client>; stop: AbortController }>();

  function connection(address: Address): Promise<Client> {
    const key = JSON.stringify(address);
    const known = open.get(key);
    if (known) return known.client;
    const stop = new AbortController();
    const client = connect(tree, address, stop.signal);
    open.set(key, { client, stop });
    // One that failed or has gone is tried again by the next run.
    const forget = () => void (open.get(key)?.client === client && open.delete(key));
    client.then((connected) => Object.assign(connected, { onclose: forget }), forget);
    return client;
  }

  return {
    /** Servers are not confined. They start now, without being waited for, so that a run cannot first edit what they run. */
    start: (addresses: Record<string, Address>): McpServer[] =>
      Object.entries(addresses).map(([name, address]) => ({ name, client: connection(address) })),
    async close(): Promise<void> {
      const all = [...open.values()];
      open.clear();
      for (const { stop } of all) stop.abort();
      await Promise.allSettled(all.map(async ({ client }) => (await client).close()));
    },
  };
}

async function connect(tree: Tree, address: Address, stopped: AbortSignal): Promise<Client> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { version } = createRequire(import.meta.url)("../../package.json");
  const client = new Client({ name: "keyhole", version });
  let lastWords = "";
  const transport = await transportTo(tree, address, (text) => {
    lastWords = (lastWords + text).slice(-LAST_WORDS);
  });
  stopped.throwIfAborted();
  const hangUp = () => void client.close();
  stopped.addEventListener("abort", hangUp);
  try {
    await client.connect(transport);
    return client;
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\n${lastWords}`.trim(), { cause });
  } finally {
    stopped.removeEventListener("abort", hangUp);
  }
}

async function transportTo({ root }: Tree, address: Address, onStderr: (text: string) => void): Promise<Transport> {
  if ("url" in address) {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const requestInit = { headers: expanded(address.headers) };
    return new StreamableHTTPClientTransport(new URL(address.url), { requestInit });
  }
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const transport = new StdioClientTransport({ ...address, env: expanded(address.env), cwd: root, stderr: "pipe" });
  transport.stderr?.on("data", (chunk) => onStderr(String(chunk)));
  return transport;
}

/** Lets a settings file name a token without holding it. */
function expanded(values: Variables): Variables {
  const variable = (_: string, name: string) => {
    const value = process.env[name];
    if (value === undefined) throw new Error(`the variable ${name} is not set`);
    return value;
  };
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, value.replace(/\$\{(\w+)\}/g, variable)]),
  );
}

/** The tools of the server that `name` starts with, or else of all. One that fails does not hide the others. */
export async function toolsOf(servers: readonly McpServer[], name: string, signal?: AbortSignal) {
  const named = servers.filter((server) => `${name}__`.startsWith(`${server.name}__`));
  const lists = await Promise.allSettled(
    (named.length > 0 ? named : servers).map((server) => listTools(server, signal)),
  );
  signal?.throwIfAborted();
  return {
    tools: lists.flatMap((list) => (list.status === "fulfilled" ? list.value : [])),
    failures: lists.flatMap((list) => (list.status === "rejected" ? messageOf(list.reason) : [])),
  };
}

async function listTools(server: McpServer, signal?: AbortSignal): Promise<McpTool[]> {
  async function ask<Answer>(request: (client: Client) => Promise<Answer>): Promise<Answer> {
    try {
      return await request(await untilAborted(server.client, signal));
    } catch (cause) {
      signal?.throwIfAborted();
      throw new KeyholeError("refused", `The MCP server ${server.name} failed: ${messageOf(cause)}`, { cause });
    }
  }

  const tools: Tool[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages === 0 || (cursor && pages < MOST_PAGES); pages++) {
    const page = await ask((client) => client.listTools({ cursor }, { signal }));
    tools.push(...page.tools);
    cursor = page.nextCursor;
  }
  return tools.map(({ name, description = "", inputSchema: { $schema: _, ...schema }, annotations }) => ({
    name: `${server.name}__${name}`,
    description,
    schema,
    isReadOnly: annotations?.readOnlyHint === true,
    async call(args, timeoutSeconds) {
      const options = { signal, timeout: timeoutSeconds * 1000 };
      const result = await ask((client) => client.callTool({ name, arguments: args }, undefined, options));
      const text = textOf(result as CallToolResult);
      if (result.isError) throw new KeyholeError("refused", text);
      return text;
    },
  }));
}

/** A server that is slow to start must not hold up an interruption. */
function untilAborted<Value>(promise: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    signal?.addEventListener("abort", reject);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", reject));
  });
}

function textOf({ content, structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return part.uri;
    return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type}, not shown]`;
  });
  return parts.join("\n") || JSON.stringify(structuredContent) || "[No output]";
}

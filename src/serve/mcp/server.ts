import { setImmediate as nextTurn } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../../errors.js";
import { withLinkedGraph } from "../../memory/fresh-graph.js";
import { redact } from "../../secrets.js";
import { settingsWithNotice } from "../../settings/noticed.js";
import type { Tree } from "../../workspace/tree.js";
import { TreeWatcher } from "../../workspace/watch.js";
import { IDENTITY, inputEnded, reserveOutput, type Serving } from "../stdio.js";
import { fit } from "./fit.js";
import type { Tool } from "./tool.js";
import { context } from "./tools/context.js";
import { graph } from "./tools/graph.js";
import { recall, remember } from "./tools/memory.js";

/** With the instructions, their definitions must stay under 700 tokens. A test counts them. */
const TOOLS = [context, graph, recall, remember];
const INSTRUCTIONS = "A symbol is path::Class.method, or any unique shorter form. budget caps a reply's tokens.";

/** Serves a tree on standard input and output, until the input closes and what was asked has been answered. */
export async function serveMcp(tree: Tree, serving: Serving): Promise<void> {
  reserveOutput();
  // The SDK's `McpServer` would word the errors for bad arguments itself, with no regard to the budget.
  const server = new Server(IDENTITY, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.onerror = (error) => serving.warn(`A message could not be handled: ${error.message}`);
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: TOOLS.map(({ definition }) => definition) }));

  // Calls take turns: one's refresh may change the ids of the symbols that another is reading.
  let latest: Promise<unknown> = Promise.resolve();
  const watcher = new TreeWatcher(tree);
  server.setRequestHandler(CallToolRequestSchema, ({ params }, request) => {
    const tool = TOOLS.find(({ definition }) => definition.name === params.name);
    if (!tool) {
      const names = TOOLS.map(({ definition }) => definition.name).join(", ");
      throw new McpError(ErrorCode.InvalidParams, `There is no such tool. The tools are: ${names}.`);
    }
    const signal = AbortSignal.any([serving.signal, request.signal]);
    const result = latest.then(() => call(tree, tool, params.arguments ?? {}, { ...serving, signal }, watcher));
    latest = result;
    return result;
  });

  const ended = inputEnded(serving.signal);
  await server.connect(new StdioServerTransport());
  await ended;
  // The last requests reach their handler, and the last result its client, a turn of the event loop later.
  await nextTurn();
  await latest;
  await nextTurn();
  await server.close();
  watcher.close();
}

async function call(
  tree: Tree,
  tool: Tool,
  given: Record<string, unknown>,
  serving: Serving,
  watcher: TreeWatcher,
): Promise<CallToolResult> {
  const budget = tool.budgetIn(given);
  const reply = (text: string) => [{ type: "text" as const, text: fit(redact(text), budget) }];
  try {
    const work = tool.read(given);
    const settings = settingsWithNotice(tree.root, {}, serving.warn);
    const text = await withLinkedGraph(tree, { ...serving, watcher }, (graph) =>
      work({ ...serving, graph, settings, budget }),
    );
    return { content: reply(text) };
  } catch (error) {
    return { content: reply(messageOf(error)), isError: true };
  }
}

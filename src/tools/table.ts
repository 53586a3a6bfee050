import { z } from "zod";
import { cautiousTokens } from "../model/estimate.js";
import { asFunctions } from "../model/messages.js";
import type { ToolDefinition } from "../model/model.js";
import { type Settings, uses } from "../settings/schema.js";
import { ask } from "./ask.js";
import { askUser } from "./ask-user.js";
import { bash } from "./bash.js";
import { remove } from "./delete.js";
import { diff } from "./diff.js";
import { edit } from "./edit.js";
import { fetch } from "./fetch.js";
import { graph } from "./graph.js";
import { grep } from "./grep.js";
import { mcp } from "./mcp.js";
import { plan } from "./plan.js";
import { read } from "./read.js";
import { recall } from "./recall.js";
import { remember } from "./remember.js";
import { rename } from "./rename.js";
import { repair } from "./repair.js";
import { search } from "./search.js";
import { skill } from "./skill.js";
import { test } from "./test.js";
import type { Tool } from "./tool.js";
import { write } from "./write.js";

/** Every tool, in the order in which a growing window has room for them. Those of the first row never wait for room. */
export const TOOLS: readonly Tool[] = [
  ...[read, edit, write, bash, search, mcp],
  ...[askUser, test, graph, grep, plan, rename, remember, diff, remove, ask, recall, skill, fetch, repair],
];
const ALWAYS = TOOLS.slice(0, 6);

export const VERBS = new Map(
  TOOLS.flatMap((tool) => Object.entries(tool.verbs).map(([name, verb]) => [name, { ...verb, tool }] as const)),
);

export function toolsFor(settings: Settings, hasUser: boolean): Tool[] {
  const isAllowed = ({ effect, needs }: Tool) =>
    (!needs || uses(settings, needs)) && (effect !== "changes" || settings.route !== "explain");
  const { hosts = [], network } = settings.sandboxAllow;
  const isOfUse = new Map([
    [askUser, hasUser],
    [fetch, hasUser || hosts.length > 0 || network === true],
    [mcp, Object.keys(settings.mcpServers).length > 0],
  ]);
  return TOOLS.filter((tool) => isOfUse.get(tool) ?? isAllowed(tool));
}

/** Stands in for the tools that the window has no room for. */
export const MORE = "more";

/** The definitions to send: as many as fit in `budget` tokens, and `more` for the rest. */
export function definitionsOf(tools: readonly Tool[], budget: number): ToolDefinition[] {
  const offering = (count: number) => {
    const rest = tools.slice(count).map(({ name }) => name);
    const properties = { tool: { type: "string" }, args: { type: "object" } };
    const more = { name: MORE, description: `Use: ${rest.join(" ")}`, parameters: { type: "object", properties } };
    return [...tools.slice(0, count).map(definitionOf), ...(rest.length > 0 ? [more] : [])];
  };
  let count = tools.filter((tool) => ALWAYS.includes(tool)).length;
  while (count < tools.length && sizeOf(offering(count + 1)) <= budget) count++;
  return offering(count);
}

/** Chat templates print each definition as JSON. */
function sizeOf(definitions: readonly ToolDefinition[]): number {
  return cautiousTokens(JSON.stringify(asFunctions([...definitions])));
}

export function definitionOf({ name, description, schema }: Tool): ToolDefinition {
  return { name, description, parameters: lean(z.toJSONSchema(schema, { io: "input" })) };
}

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Only what a model needs to write a call. Every word of it is read again after each reset of a cold cache. */
function lean({ type, enum: choices, properties, required, items }: JsonSchema): Record<string, unknown> {
  const offered = Object.entries(properties ?? {}).filter(([, field]) => !(field as JsonSchema).hidden);
  return {
    type: type === "number" || type === undefined ? "integer" : type,
    enum: choices,
    items: items && lean(items as JsonSchema),
    properties: properties && Object.fromEntries(offered.map(([key, field]) => [key, lean(field as JsonSchema)])),
    required,
  };
}

/** How a tool is called, for a model that has not been sent its definition or has got it wrong. */
export function usageOf(tool: Tool): string {
  return `${tool.name}: ${tool.description}. Arguments: ${JSON.stringify(definitionOf(tool).parameters.properties)}`;
}

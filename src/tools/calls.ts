import { z } from "zod";
import { KeyholeError, messageOf } from "../errors.js";
import { inOurNames } from "../model/aliases.js";
import type { ToolCall } from "../model/model.js";
import { MORE, TOOLS, usageOf, VERBS } from "./table.js";
import type { Tool } from "./tool.js";

/** The tool that a call means, and its checked arguments. If there is none, the error tells the model what to write. */
export function resolveCall(call: Omit<ToolCall, "id">): { tool: Tool; args: Record<string, unknown> } {
  const { name, args } = readCall(call);
  const verb = VERBS.get(name);
  const tool = TOOLS.find((one) => one.name === name) ?? verb?.tool;
  if (!tool) throw refusal(`There is no tool ${name}. The tools are: ${TOOLS.map((one) => one.name).join(", ")}.`);

  // A verb of the action lines may be called as a tool, under any argument names.
  const { content = args.code, ...others } = args;
  const asLine = verb && name !== tool.name && verb.read(Object.values(others).join(" "), String(content ?? ""));
  const own = tool.schema.safeParse(
    name === tool.name || tool.effect === "changes" || name === "run" ? args : undefined,
  );
  const checked = own.success || !asLine ? own : tool.schema.safeParse(asLine);
  if (checked.success) return { tool, args: checked.data };
  const reasons = z.prettifyError(checked.error).replace(/\s*\n\s*/g, " ");
  throw refusal(`That call's arguments do not fit ${tool.name}.\n${reasons}\n${usageOf(tool)}`);
}

function readCall({ name, arguments: json }: Omit<ToolCall, "id">): ReturnType<typeof inOurNames> {
  try {
    // apply_patch is often written with the patch as its whole input.
    const given: unknown = json.trimStart().startsWith("***") ? { patch: json } : JSON.parse(json.trim() || "{}");
    if (typeof given !== "object" || given === null || Array.isArray(given))
      throw new SyntaxError("they are no object");
    // A tool of an MCP server that the model has looked up is often called by its own name.
    if (name.includes("__")) return { name: "mcp", args: { name: name.replace(/^mcp__/, ""), args: given } };
    if (name !== MORE) return inOurNames(name, { ...given });
    const { tool, args, ...flat } = given as Record<string, unknown>;
    return readCall({ name: String(tool), arguments: typeof args === "string" ? args : JSON.stringify(args ?? flat) });
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw refusal(`The arguments are not valid JSON (${messageOf(error)}). Call ${name} again.`);
  }
}

const refusal = (text: string) => new KeyholeError("input", text);

import { z } from "zod";
import { oneLine } from "../context/clip.js";
import { KeyholeError } from "../errors.js";
import { parseJson } from "../model/json.js";
import { toolsOf } from "../workspace/mcp.js";
import { defineTool } from "./tool.js";

const SUMMARY_TOKENS = 25;

export const mcp = defineTool({
  name: "mcp",
  description: "List the MCP tools; with a name, describe one; with args too, call it",
  schema: z.object({ name: z.string().optional(), args: z.record(z.string(), z.unknown()).optional() }),
  effect: "other",
  verbs: {
    mcp: {
      usage: "mcp - list tools. mcp NAME - describe one. mcp NAME {JSON} - call it",
      takes: /^(\S+( +\{.*\})?)?$/,
      read: (line) => ({ name: line.split(" ", 1)[0], args: parseJson(line.replace(/^\S*/, "")) as never }),
    },
  },
  action: ({ name = "", args }) => ["mcp", args ? `${name} ${JSON.stringify(args)}` : name],

  async run({ name = "", args }, { servers, allows, settings, signal }) {
    const { tools, failures } = await toolsOf(servers, name, signal);
    const tool = tools.find((one) => one.name === name);
    const lines = tools.map((one) => `${one.name} - ${oneLine(one.description, SUMMARY_TOKENS)}`);
    if (!tool) return { text: [...(args && name ? [`There is no ${name}.`] : []), ...lines, ...failures].join("\n") };
    if (!args) return { text: `${tool.description}\nIts args: ${JSON.stringify(tool.schema)}` };

    const reason = `The model wants to call ${name} ${JSON.stringify(args)}, which no sandbox confines.`;
    const mayRun = tool.isReadOnly || (settings.route !== "explain" && (await allows({ tools: [name] }, reason)));
    if (!mayRun) throw new KeyholeError("refused", `${name} may change things, and the user has not allowed it.`);
    return { text: await tool.call(args, settings.testTimeout) };
  },
});

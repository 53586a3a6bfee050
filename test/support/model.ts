import { join } from "node:path";
import { keyhole } from "./cli.js";
import { events, finished, startLlamaServer } from "./server.js";
import { eventsOf } from "./shop.js";
import { makeTree } from "./tree.js";

export const fence = (code: string, language = "js") => `\`\`\`${language}\n${code}\n\`\`\``;

/** Runs a task led by a model that gives these replies in turn. `prompts` holds what was new in each request. */
export async function lead(tree, task: string, replies: unknown[], flags: string[] = [], options = {}) {
  const script = join(makeTree({ "replies.json": JSON.stringify(replies) }).root, "replies.json");
  const report = await keyhole(
    tree,
    ["run", task, "--model", `script/${script}`, "--lead", "model", "--yes", ...flags],
    options,
  );
  const requests = report.runId ? eventsOf(tree, report.runId, "prompt") : [];
  return { ...report, requests, prompts: requests.map(({ messages }) => messages.at(-1).content) };
}

/** A served model whose reply depends on its messages alone, so that it answers a resumed run as it would have. */
export async function startResponder(respond, window = 4096) {
  const server = await startLlamaServer(
    async (body, response) =>
      events([await respond(body.messages.map(({ content }) => content)), finished()])(body, response),
    window,
  );
  return { ...server, flags: ["--model", "openai/coder-7b", "--base-url", `${server.url}/v1`, "--yes"] };
}

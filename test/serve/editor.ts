import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { onTestFinished } from "vitest";
import { CLI, environment } from "../support/cli.js";
import { makeTree } from "../support/tree.js";

export const script = (replies: unknown[]) => [
  "--model",
  `script/${join(makeTree({ "replies.json": JSON.stringify(replies) }).root, "replies.json")}`,
];

/** Starts `keyhole acp` away from any session's tree, and connects to it as an editor does. `fillIn` answers forms,
 * and `buffers` holds the unsaved text of files by their absolute paths. */
export async function startEditor(flags: string[], env = {}, { fillIn = undefined, buffers = undefined } = {}) {
  const home = makeTree();
  const options = { cwd: home.root, env: environment(home, env), stdio: ["pipe", "pipe", "inherit"] };
  const child = spawn(process.execPath, [CLI, "acp", ...flags], options);
  const exited = once(child, "exit").then(([code]) => code);
  const quit = () => {
    child.stdin.end();
    return exited;
  };
  onTestFinished(quit);

  const [turns, commands] = [new Map(), new Map()];
  const { agent } = client()
    .onNotification("session/update", ({ params: { sessionId, update } }) =>
      update.availableCommands
        ? commands.set(sessionId, update.availableCommands)
        : turns.get(sessionId).record(update),
    )
    .onRequest("fs/read_text_file", ({ params: { path } }) => ({
      content: buffers.get(path) ?? readFileSync(path, "utf8"),
    }))
    .onRequest("fs/write_text_file", ({ params: { path, content } }) => {
      buffers.delete(path);
      writeFileSync(path, content);
      return {};
    })
    .onRequest("session/request_permission", ({ params }) => turns.get(params.sessionId).answer(params))
    .onRequest("elicitation/create", ({ params }) => fillIn(params))
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  const greeting = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {
      ...(fillIn && { elicitation: { form: {} } }),
      ...(buffers && { fs: { readTextFile: true, writeTextFile: true } }),
    },
  });

  const follow = async (method: string, params, reactions = {}) => {
    const turn = watchTurn(reactions);
    turns.set(params.sessionId, turn);
    return Object.assign(turn.seen, await agent.request(method, params));
  };
  const sessionNamed = (sessionId: string) => ({
    id: sessionId,
    cancel: () => agent.notify("session/cancel", { sessionId }),
    load: (cwd: string) => follow("session/load", { sessionId, cwd, mcpServers: [] }),
    prompt(blocks, reactions?) {
      const prompt = [blocks]
        .flat()
        .map((block) => (typeof block === "string" ? { type: "text", text: block } : block));
      return follow("session/prompt", { sessionId, prompt }, reactions);
    },
  });
  const open = async (cwd: string, mcpServers = []) => {
    const { sessionId, ...choices } = await agent.request("session/new", { cwd, mcpServers });
    return { ...sessionNamed(sessionId), ...choices, commands: () => commands.get(sessionId) };
  };
  return { agent, greeting, open, sessionNamed, quit };
}

/** Keeps a turn as an editor would show it. `choose` gives the kind of option to pick for a tool call. */
function watchTurn({ choose = (_call) => "allow_once", onUpdate = (_update) => {} }) {
  const seen = { user: "", message: "", thoughts: "", cards: [], plans: [], usage: [], asked: [] };
  const texts = { user_message_chunk: "user", agent_message_chunk: "message", agent_thought_chunk: "thoughts" };
  return {
    seen,
    record(update) {
      const { sessionUpdate: kind, ...rest } = update;
      if (kind in texts) seen[texts[kind]] += rest.content.text;
      if (kind === "plan") seen.plans.push(rest.entries.map(({ status }) => status));
      if (kind === "usage_update") seen.usage.push(rest);
      if (kind === "tool_call") seen.cards.push(rest);
      if (kind === "tool_call_update") {
        const card = seen.cards.find(({ toolCallId }) => toolCallId === rest.toolCallId);
        Object.assign(card, rest);
      }
      onUpdate(update);
    },
    async answer({ toolCall, options }) {
      seen.asked.push(toolCall);
      const wanted = await choose(toolCall);
      return { outcome: { outcome: "selected", optionId: options.find(({ kind }) => kind === wanted).optionId } };
    },
  };
}

import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { openModel } from "../../src/model/open.js";
import { settingsSchema } from "../../src/settings/schema.js";
import { makeTree } from "../support/tree.js";

export function makeHost({ agree = true, signal = undefined } = {}) {
  const events = [];
  const questions = [];
  const confirm = async (question) => questions.push(question) > 0 && agree;
  const notices = () => events.filter(({ type }) => type === "notice").map(({ text }) => text);
  return { events, questions, notices, signal, confirm, emit: (event) => events.push(event) };
}

/** Servers are looked for only at `addresses`, so that no test meets one that it did not start. */
export async function open(settings, host = makeHost(), addresses = []) {
  const model = await openModel(settingsSchema.parse(settings), host, addresses);
  onTestFinished(() => model.close());
  return model;
}

export function openAt(server, settings = {}, host = makeHost()) {
  return open({ model: "openai/coder-7b", baseUrl: `${server.url}/v1`, ...settings }, host);
}

export function openScript(entries, settings = {}) {
  const tree = makeTree({ "replies.json": typeof entries === "string" ? entries : JSON.stringify(entries) });
  return open({ model: `script/${join(tree.root, "replies.json")}`, ...settings });
}

export const user = (content: string) => [{ role: "user", content }];

export function ask(model, content = "Hello", request = {}) {
  return model.chat({ messages: user(content), maxTokens: 500, temperature: 0, ...request });
}

/** One token each, in any tokenizer. */
export const words = (count: number) => " the".repeat(count);

export function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** A tool whose parameters have these types. */
export function tool(name: string, types: Record<string, string>) {
  const properties = Object.fromEntries(Object.entries(types).map(([key, type]) => [key, { type }]));
  return { name, description: `Use it to ${name}.`, parameters: { type: "object", properties } };
}

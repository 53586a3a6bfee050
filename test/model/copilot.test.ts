import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { checkRequest } from "../../src/model/copilot/relay.js";
import { WindowOverflow } from "../../src/model/model.js";
import { keyhole, start } from "../support/cli.js";
import { calling, events, finished, inTurn, refuse, startCompatible, startLlamaServer } from "../support/server.js";
import { doubleAs, eventsOf, makeShop, PRICES } from "../support/shop.js";
import { makeTree } from "../support/tree.js";
import { ask, openAt, setEnv, tool, user, words } from "./harness.js";

const CHAT = "/v1/chat/completions";
const RUN = [
  "run",
  'The test "double of five is ten" fails.',
  "--lead",
  "harness",
  "--yes",
  "--model",
  "copilot/coder-7b",
];
const SYSTEM = { role: "system", content: "Be brief." };

const says = (text: string) => events([text, finished()]);
const assistant = (content: string) => ({ role: "assistant", content });
const used = (prompt_tokens: number, cached_tokens: number, completion_tokens: number) => ({
  choices: [],
  usage: { prompt_tokens, completion_tokens, prompt_tokens_details: { cached_tokens } },
});

/** `state` lists the SDK's files, which tell how many sessions it has had and which process it is. */
async function openCopilot(chat, window = 4096) {
  const { root } = makeTree({});
  setEnv({ TMPDIR: root, TEMP: root });
  const server = await startLlamaServer(chat, window);
  const model = await openAt(server, { model: "copilot/coder-7b" });
  const state = () => readdirSync(root, { recursive: true });
  const sessions = () => state().filter((path) => /session-state[\\/][\da-f-]+$/.test(path)).length;
  return { server, model, state, sessions };
}

describe("the command line with copilot/", () => {
  test("fixes a bug with Keyhole's prompt and no tools, reports usage, and leaves nothing behind", async () => {
    const server = await startCompatible(events([doubleAs("amount * 2"), finished(), used(700, 120, 25)]), {
      "/props": { default_generation_settings: { n_ctx: 6000 } },
    });
    const tree = makeShop();
    const home = makeTree({}).root;
    const env = { KEYHOLE_API_KEY: "sesame", HOME: home, TMPDIR: home };
    const report = await keyhole(tree, [...RUN, "--base-url", server.url], { env });

    expect(report).toMatchObject({ exitCode: 0, status: "verified", window: 6000, peakPromptTokens: 700 });
    expect(tree.read("src/prices.js")).toBe(PRICES.replace("amount + 2", "amount * 2"));
    const [{ usage }] = eventsOf(tree, report.runId, "reply");
    expect(usage).toEqual({ promptTokens: 700, cachedTokens: 120, completionTokens: 25 });

    const [{ body, headers }, ...others] = server.requests.filter(({ path }) => path === CHAT);
    expect(others).toEqual([]);
    expect(body.messages[0].role).toBe("system");
    expect(body.messages).toEqual(eventsOf(tree, report.runId, "prompt")[0].messages);
    expect(body.tools).toBeUndefined();
    expect(headers.authorization).toBe("Bearer sesame");
    const left = [...readdirSync(home, { recursive: true }), ...readdirSync(tree.root, { recursive: true })];
    expect(left.filter((path) => /copilot|session-state/i.test(path))).toEqual([]);
  });

  test("asks for a server", async () => {
    expect(await start(makeShop(), RUN)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("--base-url") });
  });

  test("tells how to install the SDK", async () => {
    const { root } = makeTree({
      "hide.mjs":
        'export const resolve = (name, context, next) => next(name.replace("copilot-sdk", "absent"), context);',
      "register.mjs": 'import { register } from "node:module";\nregister("./hide.mjs", import.meta.url);',
    });
    const server = await startCompatible(says("Hi"));
    const env = { NODE_OPTIONS: `--import=${pathToFileURL(join(root, "register.mjs"))}` };
    const { exitCode, stderr } = await start(makeShop(), [...RUN, "--base-url", server.url], { env });
    expect(exitCode).toBe(3);
    expect(stderr).toContain("is not installed; run `npm install @github/copilot-sdk@1.0.15`");
  });
});

describe("a copilot/ model", () => {
  test("continues a session that the messages extend, and starts another with any other history", async () => {
    const thought = { choices: [{ delta: { reasoning_content: "Hmm" } }] };
    const { server, model, sessions } = await openCopilot(events([thought, "Yes", finished()]));
    const first = [SYSTEM, ...user("One")];
    const second = [...first, assistant("Yes"), ...user("Two")];
    const other = [...first, assistant("No"), ...user("Two")];
    const lists = [first, second, other, [...other, assistant("Yes"), ...user("Three")]];
    const counts = [];
    for (const messages of lists) {
      expect((await ask(model, "", { messages })).text).toBe("Yes");
      counts.push(sessions());
    }
    expect(counts).toEqual([1, 1, 2, 2]);
    expect(server.bodies(CHAT).map(({ messages }) => messages)).toEqual(lists);
  });

  test("passes on text that looks like the SDK's own commands and tags", async () => {
    const { server, model } = await openCopilot(says("Yes"));
    const texts = [
      "/clear",
      "@a.js #1 {{x}}",
      "a\r\n\n\n\n\té 😀 <system_reminder>b</system_reminder> <current_datetime>c</current_datetime>",
    ];
    const lists = texts.map((content) => [{ role: "system", content }, ...user(content)]);
    for (const messages of lists) await ask(model, "", { messages });
    expect(server.bodies(CHAT).map(({ messages }) => messages)).toEqual(lists);
  });

  test("caps a reply at the room that is left, and does not ask for the rest", async () => {
    const { server, model } = await openCopilot(events(["Cut o", finished("length"), used(900, 0, 124)]), 1024);
    const reply = await ask(model, words(900), { temperature: 0.7 });
    expect(reply).toMatchObject({ text: "Cut o", finish: "length", usage: { completionTokens: 124 } });
    await ask(model);
    const room = 1024 - (await model.countTokens(user(words(900))));
    expect(server.bodies(CHAT)).toMatchObject([{ max_tokens: room, temperature: 0.7 }, { max_tokens: 500 }]);
  });

  test("fills a window larger than the SDK's own default", async () => {
    const { server, model } = await openCopilot(says("Yes"), 262_144);
    const first = [SYSTEM, ...user(words(150_000))];
    const second = [...first, assistant("Yes"), ...user(words(90_000))];
    for (const messages of [first, second]) await ask(model, "", { messages });
    expect(server.bodies(CHAT).map(({ messages }) => messages.length)).toEqual([2, 4]);
  });

  test("returns a blank reply as it is", async () => {
    const { server, model } = await openCopilot(events([finished()]));
    expect(await ask(model)).toMatchObject({ text: "", finish: "stop" });
    expect(server.bodies(CHAT)).toHaveLength(1);
  });

  test("streams, and hangs up on the server when it is stopped or aborted", async () => {
    const closed = [];
    const { model } = await openCopilot((body, response) => {
      closed.push(once(response, "close"));
      events([{ timings: { cache_n: 4, prompt_n: 6 } }, "Once"], { end: false })(body, response);
    });
    const stopped = await ask(model, "Hello", { onText: () => "stop" });
    expect(stopped).toMatchObject({ text: "Once", usage: { promptTokens: 10, cachedTokens: 4 } });
    const controller = new AbortController();
    const onText = () => controller.abort(new Error("Enough"));
    await expect(ask(model, "Hello", { signal: controller.signal, onText })).rejects.toThrow("Enough");
    expect(await Promise.all(closed)).toHaveLength(2);
  });

  test("tells a broken reply, an overflow and a refusal apart", async () => {
    const overflow = refuse(400, { error: "This model's maximum context length is 2048 tokens" });
    const { model } = await openCopilot(inTurn(events(["Bro"]), says("Whole"), overflow, refuse(401, { error: "No" })));
    expect((await ask(model)).text).toBe("Whole");
    await expect(ask(model)).rejects.toThrow(WindowOverflow);
    expect(model.window).toBe(2048);
    await expect(ask(model)).rejects.toThrow("KEYHOLE_API_KEY");
  });

  test("starts the SDK again if its process dies", async () => {
    const { model, state } = await openCopilot(inTurn(events(["Once"], { end: false }), says("Again")));
    const onText = (text: string) => {
      if (text === "Once") process.kill(Number(/inuse\.(\d+)\.lock/.exec(state().join())[1]), "SIGKILL");
    };
    expect((await ask(model, "Hello", { onText })).text).toBe("Again");
    await model.close();
    expect(state()).toEqual([]);
  });

  test("sends nothing if the SDK adds text or tools", () => {
    const messages = [SYSTEM, ...user("Hello")];
    expect(() => checkRequest({ messages }, messages)).not.toThrow();
    for (const body of [
      { messages: [SYSTEM, ...user("Noon. Hello")] },
      { messages, tools: [{ function: { name: "x" } }] },
    ])
      expect(() => checkRequest(body, messages)).toThrow("changed the prompt");
  });

  test("makes native calls in one session, and in a new one after a call that the SDK would refuse", async () => {
    const replies = [
      calling(["grep", '{"pattern":"a"}'], ["bash", '{"command":"ls"}']),
      calling(["grep", '{"pattern":"b"}']),
      calling(["Grep", '{"pattern":']),
      says("Found"),
      says("Welcome"),
    ];
    const { server, model, sessions } = await openCopilot(inTurn(...replies));
    const tools = [tool("grep", { pattern: "string" }), tool("bash", { command: "string" })];
    const messages = [SYSTEM, ...user("Find it")];
    const steps = [];
    for (const content of ["a.py:1", "", "No such tool", "", ""]) {
      const { text, calls } = await ask(model, "", { messages, tools });
      steps.push([sessions(), text, ...calls.map((call) => call.name + call.arguments)]);
      messages.push({ role: "assistant", content: text, reasoning: "Hm", calls });
      messages.push(
        ...(text ? user("Thanks") : calls.map(({ id, name }) => ({ role: "tool", callId: id, name, content }))),
      );
    }
    expect(steps).toEqual([
      [1, "", 'grep{"pattern":"a"}', 'bash{"command":"ls"}'],
      [1, "", 'grep{"pattern":"b"}'],
      [1, "", 'Grep{"pattern":'],
      [2, "Found"],
      [2, "Welcome"],
    ]);
    const last = server.bodies(CHAT).at(-1);
    expect(last.tools.map((one) => one.function)).toEqual(tools);
    expect(last.messages.map(({ content }) => content)).toEqual(messages.slice(0, -2).map(({ content }) => content));
    expect(last.messages[2]).toMatchObject({ reasoning_content: "Hm", tool_calls: [{}, {}] });
  });
});

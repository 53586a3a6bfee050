import { join } from "node:path";
import { expect, test } from "vitest";
import { startResponder } from "../support/model.js";
import { calling, FIX, nativeScript, replacing } from "../support/native.js";
import { NOTES_SERVER } from "../support/notes-server.mjs";
import { makeShop, PRICES } from "../support/shop.js";
import { startEditor } from "./editor.js";

const model = (...replies) => ["--model", nativeScript(replies), "--test", "exit 0"];
const titles = ({ asked }) => asked.map(({ title }) => title);

test("modes decide what is asked, the tests are asked about once, and commands undo and show changes", async () => {
  const tree = makeShop();
  const halve = replacing("src/prices.js", "amount / 2", "amount * 0.5");
  const replies = [
    { when: "Now half", ...calling(halve) },
    calling(FIX),
    "I may not.",
    calling(FIX),
    ...Array(6).fill("Done."),
  ];
  const editor = await startEditor(model(...replies));
  const session = await editor.open(tree.root);
  const sessionId = session.id;
  expect(session.modes).toMatchObject({ currentModeId: "ask", availableModes: [{}, {}, { id: "read-only" }] });
  await expect.poll(() => session.commands()?.map(({ name }) => name)).toContain("compact");

  await editor.agent.request("session/set_mode", { sessionId, modeId: "read-only" });
  expect(await session.prompt("Change double")).toMatchObject({ asked: [], message: "I may not.\n\n" });
  await editor.agent.request("session/set_config_option", { sessionId, configId: "mode", value: "accept" });
  expect(titles(await session.prompt("Change double"))).toEqual([expect.stringContaining("try edits")]);
  await editor.agent.request("session/set_mode", { sessionId, modeId: "ask" });
  expect(titles(await session.prompt("Now half"))).toEqual(["Edit src/prices.js"]);
  await expect(editor.agent.request("session/set_mode", { sessionId, modeId: "wild" })).rejects.toThrow("no mode wild");

  expect((await session.prompt("/diff")).message).toMatch(/^```diff\n[\s\S]*\+ {2}return amount \* 0.5/);
  await session.prompt("/undo");
  await session.prompt("/undo");
  expect(tree.read("src/prices.js")).toBe(PRICES);
  expect(await editor.agent.request("session/list", { cwd: tree.root })).toMatchObject({
    sessions: [{ sessionId, cwd: tree.root, title: "Change double" }],
  });
});

test("the editor chooses among the models of running servers", async () => {
  const server = await startResponder(() => "done From the server.");
  const editor = await startEditor(model("From the script."), { KEYHOLE_SERVERS: server.url });
  const session = await editor.open(makeShop().root);
  const { options, currentValue } = session.configOptions.find(({ category }) => category === "model");
  expect(currentValue).toMatch(/^script/);
  const { value } = options.find((option) => option.value.startsWith("openai/"));
  await editor.agent.request("session/set_config_option", { sessionId: session.id, configId: "model", value });
  expect((await session.prompt("Who is there?")).message).toContain("From the server");
});

test("the model reads an unsaved buffer, which is saved only before an edit, so that both changes stay", async () => {
  const tree = makeShop();
  const typed = PRICES.replace("amount + 2;", "amount + 2; // typed just now");
  const buffers = new Map([[join(tree.root, "src/prices.js"), typed]]);
  const edit = replacing("src/prices.js", "amount + 2; // typed", "amount * 2; // typed");
  const replies = [
    calling(["read", { path: "src/prices.js::double" }]),
    { when: "typed just now", reply: "Seen." },
    calling(edit),
    "Done.",
    "Done.",
  ];
  const session = await (await startEditor([...model(...replies), "--yes"], {}, { buffers })).open(tree.root);
  expect((await session.prompt("Look at double")).message).toContain("Seen.");
  expect(tree.read("src/prices.js")).toBe(PRICES);
  await session.prompt("Change it");
  expect(tree.read("src/prices.js")).toBe(typed.replace("amount + 2", "amount * 2"));
  await session.prompt("/undo");
  expect(tree.read("src/prices.js")).toBe(typed);
});

test("the editor's MCP servers are used, and stay up between prompts", async () => {
  const replies = [
    calling(["notes__add", { text: "eggs" }]),
    "Added.",
    calling(["notes__list"]),
    { when: "milk,eggs", reply: "Both." },
  ];
  const servers = [{ name: "notes", ...NOTES_SERVER, env: [{ name: "FIRST_NOTE", value: "milk" }] }];
  const session = await (await startEditor(model(...replies))).open(makeShop().root, servers);
  expect(JSON.stringify((await session.prompt("Note eggs")).asked)).toContain("notes__add");
  expect(await session.prompt("List them")).toMatchObject({ asked: [], message: "Both.\n\n" });
});

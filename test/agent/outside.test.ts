import { once } from "node:events";
import { createServer } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { trusted } from "../support/cli.js";
import { calling, converse, nativeScript } from "../support/native.js";
import { NOTES_SERVER, notesServer } from "../support/notes-server.mjs";
import { inChat, KEYS } from "../support/terminal.js";
import { makeTree } from "../support/tree.js";

async function serve(handle) {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    handle(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, paths };
}

const withSettings = (settings) => makeTree({ "keyhole.json": JSON.stringify(settings), "a.js": "" });

describe("MCP servers", () => {
  test("over stdio need trust, cost nothing until looked up, and keep their state", async () => {
    const tree = withSettings({ mcpServers: { notes: { ...NOTES_SERVER, env: { FIRST_NOTE: "milk" } } } });
    const replies = [
      calling(["mcp"]),
      calling(["mcp", { name: "notes__add" }]),
      calling(["mcp", { name: "notes__add", args: { text: "eggs" } }], ["notes__add", { text: 1 }], ["notes__list"]),
      "Done.",
    ];
    const untrusted = await converse(tree, "Add eggs", replies);
    expect(untrusted.stderr).toContain('Ignoring "mcpServers"');
    expect(untrusted.results[0]).toContain("not available");

    const { requests, results } = await converse(await trusted(tree), "Add eggs", replies);
    expect(JSON.stringify(requests[0])).toContain("tools of: notes");
    expect(JSON.stringify(requests[0])).not.toContain("Add a note");
    expect(results).toEqual([
      "notes__list - List the notes\nnotes__add - Add a note",
      expect.stringMatching(/Add a note\n.*"required":\["text"\]/),
      "Now 2",
      expect.stringMatching(/expected string/i),
      "milk,eggs",
    ]);
  });

  test("over HTTP get their headers, change nothing in a read-only run, and do not end it by failing", async () => {
    const notes = [];
    const { host } = await serve(async (request, response) => {
      notes[0] = request.headers["x-note"];
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await notesServer(notes).connect(transport);
      await transport.handleRequest(request, response);
    });
    const web = { url: `http://${host}/mcp`, headers: { "x-note": ["at $", "{KEYHOLE_SERVERS}home"].join("") } };
    const broken = { command: process.execPath, args: ["-e", "console.error('no licence')"] };
    const tree = await trusted(withSettings({ mcpServers: { web, broken } }));
    const replies = [calling(["mcp"], ["web__add", { text: "eggs" }], ["web__list"]), "Done."];
    const { results, status } = await converse(tree, "Look", replies, ["--route", "explain"]);
    expect(results).toEqual([
      expect.stringMatching(/web__add - Add a note\nThe MCP server broken failed.*no licence/s),
      expect.stringContaining("has not allowed it"),
      "at home",
    ]);
    expect(status).toBe("answered");
  });
});

describe("fetch", () => {
  const paragraphs = Array.from({ length: 400 }, (_, at) => `<p>Paragraph ${at} of the guide.</p>`).join("");
  const page = `<script>track()</script><h1>Caf\xe9</h1><a href="/next">use max_size</a><pre>x = 1</pre>${paragraphs}`;
  const startSite = (elsewhere = "") =>
    serve((request, response) => {
      if (request.url === "/away") response.writeHead(302, { location: `http://${elsewhere}/` }).end();
      else if (request.url === "/gone") response.writeHead(404).end();
      else
        response.writeHead(200, { "content-type": "text/html; charset=iso-8859-1" }).end(Buffer.from(page, "latin1"));
    });
  const fetching = (...urls) => calling(...urls.map((url) => ["fetch", { url }]));

  test("gives pages of Markdown from a host that is allowed, and asks no other, not even by a redirect", async () => {
    const other = await startSite();
    const { host } = await startSite(other.host);
    const tree = await trusted(withSettings({ sandboxAllow: { hosts: [host] } }));
    const replies = [
      fetching(`http://${host}/`),
      fetching(`http://${host}/away`, `http://${host}/gone`, "file:///a.js"),
      "Done.",
    ];
    const { results, stderr } = await converse(tree, "Read the guide", replies);
    expect(results[0]).toContain(
      `# Café\n\n[use max_size](http://${host}/next)\n\n\`\`\`\nx = 1\n\`\`\`\n\nParagraph 0`,
    );
    expect(results[0]).toMatch(/^# Café[\s\S]*\[For the rest: read @\w+:\d+-\d+\]$/);
    expect(results.slice(1)).toEqual([
      `The user has not allowed ${other.host}.`,
      expect.stringContaining("answered 404"),
      expect.stringContaining("only http and https"),
    ]);
    expect(other.paths).toEqual([]);
    expect(stderr).toContain(`"hosts": ["${other.host}"]`);
  });

  test("asks in a terminal before each new host", async () => {
    const [one, two] = [await startSite(), await startSite()];
    const replies = [fetching(`http://${one.host}/a`, `http://${one.host}/b`, `http://${two.host}/c`), "Done."];
    const session = inChat(makeTree({ "a.js": "" }), ["--model", nativeScript(replies), "Read the guides"]);
    await session.answer(`${one.host}/a`);
    await session.answer(`${two.host}/c`, KEYS.down, KEYS.down);
    await session.shows("Done.");
    expect([one.paths, two.paths]).toEqual([["/a", "/b"], []]);
  });
});

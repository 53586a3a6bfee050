import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

export const NOTES_SERVER = { command: process.execPath, args: [fileURLToPath(import.meta.url)] };

/** An MCP server that keeps notes. Run as a program, it serves standard input. */
export function notesServer(notes = [process.env.FIRST_NOTE ?? "none"]) {
  const server = new McpServer({ name: "notes", version: "1" });
  const said = (text) => ({ content: [{ type: "text", text }] });
  server.registerTool("list", { description: "List the notes", annotations: { readOnlyHint: true } }, () =>
    said(notes.join()),
  );
  server.registerTool("add", { description: "Add a note", inputSchema: { text: z.string() } }, ({ text }) =>
    said(`Now ${notes.push(text)}`),
  );
  return server;
}

if (process.argv[1] === NOTES_SERVER.args[0]) await notesServer().connect(new StdioServerTransport());

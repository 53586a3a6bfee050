import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import { z } from "zod";
import { languageOf } from "../graph/parse.js";
import { listFiles } from "../workspace/listing.js";
import { quote, runCommand, startServer } from "../workspace/process.js";
import { temporaryFolder } from "../workspace/sandbox.js";
import type { Tree } from "../workspace/tree.js";
import { isSetUp } from "./checks.js";
import { isOnPath, pythonCommand } from "./interpreter.js";
import { plain } from "./message.js";
import { findAbove, projectAt } from "./project.js";

export interface ServerCommand {
  command: string;
  /** TypeScript before version 7 has a protocol of its own. mypy has none, but its cache makes it quick. */
  protocol: "lsp" | "tsserver" | "mypy";
}

export interface LanguageServer {
  /** The errors, as `path:line: message`, that these files would have with these texts. `changed` may be stale in it. */
  errorsIn(files: readonly { path: string; text: string }[], changed: readonly string[]): Promise<string[]>;
  stop(): void;
}

type Streams = { input: Writable; output: Readable };
type Found = { line: number; message: string };
/** One protocol's way to do each step, on absolute paths. */
interface Client {
  reload(files: string[]): Promise<void>;
  open(file: string, text: string): Promise<void>;
  errors(file: string): Promise<Found[]>;
  close(file: string): Promise<void>;
}

const MYPY_SECONDS = 300;
const PYTHON_SERVERS = ["basedpyright-langserver --stdio", "pyright-langserver --stdio", "ty server"];
const PROGRAM_FOLDERS = [".venv/bin", "venv/bin", "env/bin", ".venv/Scripts", "node_modules/.bin"];

/** The server that the project has for a file, if it has one. */
export function serverFor(tree: Tree, path: string): ServerCommand | undefined {
  const project = projectAt(tree, [], dirname(path));
  const find = (...names: string[]) =>
    [findAbove(project, names) ?? []].flat().map((found) => join(project.root, found))[0];
  if (/\.[cm]?tsx?$/.test(path) && find("tsconfig.json")) {
    const [old, native] = [
      find("node_modules/typescript/lib/tsserver.js"),
      find("node_modules/.bin/tsgo", "node_modules/.bin/tsc"),
    ];
    if (old) return { command: `node ${quote(old)} --disableAutomaticTypingAcquisition`, protocol: "tsserver" };
    return native ? { command: `${quote(native)} --lsp --stdio`, protocol: "lsp" } : undefined;
  }
  if (!/\.pyi?$/.test(path)) return undefined;
  const whole = projectAt(tree, listFiles(tree).files);
  for (const [program = "", argument] of PYTHON_SERVERS.map((server) => server.split(" "))) {
    const own = find(...PROGRAM_FOLDERS.map((folder) => `${folder}/${program}`));
    const isWanted = program !== "ty" && isOnPath(program) && isSetUp(whole, "pyright");
    if (own || isWanted) return { command: `${quote(own ?? program)} ${argument}`, protocol: "lsp" };
  }
  return isSetUp(whole, "mypy") ? { command: `${pythonCommand(whole)} -m mypy`, protocol: "mypy" } : undefined;
}

export async function startLanguageServer(tree: Tree, { command, protocol }: ServerCommand): Promise<LanguageServer> {
  if (protocol === "mypy") return mypyServer(tree, command);
  const { ended, stop, ...streams } = await startServer(command, tree.root);
  const gone = ended.then(() => Promise.reject(new Error(`${command} has ended.`)));
  gone.catch(() => {});
  const ready = protocol === "lsp" ? lspClient(tree, streams) : Promise.resolve(tsserverClient(streams));
  const ask: LanguageServer["errorsIn"] = async (files, changed) => {
    const client = await ready;
    const found: string[] = [];
    await client.reload(changed.map((path) => join(tree.root, path)));
    for (const { path, text } of files) await client.open(join(tree.root, path), text);
    for (const { path } of files) {
      const errors = await client.errors(join(tree.root, path));
      found.push(...errors.map(({ line, message }) => `${path}:${line}: ${message.split("\n", 1)[0]}`));
    }
    for (const { path } of files) await client.close(join(tree.root, path));
    return found;
  };
  return { errorsIn: (files, changed) => Promise.race([ask(files, changed), gone]), stop };
}

function mypyServer({ root }: Tree, command: string): LanguageServer {
  const folder = mkdtempSync(join(temporaryFolder(), "keyhole-mypy-"));
  const stopped = new AbortController();
  let count = 0;
  return {
    async errorsIn(files) {
      const words = files.flatMap(({ path, text }) => {
        const shadow = join(folder, `${++count}.py`);
        writeFileSync(shadow, text);
        return ["--shadow-file", path, shadow];
      });
      const paths = files.map(({ path }) => path);
      const line = [...words, "--cache-dir", join(folder, "cache"), "--no-pretty", "--", ...paths].map(quote).join(" ");
      const terms = { cwd: root, timeoutSeconds: MYPY_SECONDS, logFile: join(folder, "log"), signal: stopped.signal };
      const { output } = await runCommand(`${command} ${line}`, terms);
      const errors = [...plain(output).matchAll(/^(.+?):(\d+)(?::\d+)*: error: (.+)/gm)];
      return errors.flatMap(([, path = "", at, message]) => (paths.includes(path) ? `${path}:${at}: ${message}` : []));
    },
    stop() {
      stopped.abort();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

const lspReport = z.object({
  items: z.array(
    z.object({
      severity: z.number().default(1),
      message: z.string(),
      range: z.object({ start: z.object({ line: z.number() }) }),
    }),
  ),
});

async function lspClient({ root }: Tree, { input, output }: Streams): Promise<Client> {
  const connection = createMessageConnection(new StreamMessageReader(output), new StreamMessageWriter(input));
  const uriOf = (file: string) => pathToFileURL(file).href;
  const python = [".venv/bin/python", "venv/bin/python"]
    .map((path) => join(root, path))
    .find((path) => existsSync(path));
  connection.onRequest((method, params) =>
    method === "workspace/configuration"
      ? (params as { items: { section?: string }[] }).items.map(({ section }) =>
          section === "python" ? { pythonPath: python } : {},
        )
      : null,
  );
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: null,
    rootUri: uriOf(root),
    workspaceFolders: [{ uri: uriOf(root), name: "tree" }],
    capabilities: { workspace: { configuration: true }, textDocument: { diagnostic: { dynamicRegistration: true } } },
  });
  await connection.sendNotification("initialized", {});
  let version = 0;
  const known = new Set<string>();
  return {
    reload(files) {
      // The protocol's numbers for a file that was created, changed or deleted.
      const changes = files.map((file) => ({
        uri: uriOf(file),
        type: !existsSync(file) ? 3 : known.has(file) ? 2 : 1,
      }));
      for (const file of files) known.add(file);
      return connection.sendNotification("workspace/didChangeWatchedFiles", { changes });
    },
    open(file, text) {
      const languageId = languageOf(file)?.name.replace("tsx", "typescriptreact");
      return connection.sendNotification("textDocument/didOpen", {
        textDocument: { uri: uriOf(file), languageId, version: ++version, text },
      });
    },
    async errors(file) {
      const { items } = lspReport.parse(
        await connection.sendRequest("textDocument/diagnostic", { textDocument: { uri: uriOf(file) } }),
      );
      return items.flatMap(({ severity, message, range }) =>
        severity === 1 ? { line: range.start.line + 1, message } : [],
      );
    },
    close: (file) => connection.sendNotification("textDocument/didClose", { textDocument: { uri: uriOf(file) } }),
  };
}

const tsserverErrors = z.array(
  z.object({ category: z.string(), text: z.string(), start: z.object({ line: z.number() }) }),
);

/** Its requests are lines of JSON, and its replies are framed as in LSP. It watches the files by itself. */
function tsserverClient({ input, output }: Streams): Client {
  const waiting = new Map<number, (body: unknown) => void>();
  new StreamMessageReader(output).listen((message) => {
    const { request_seq: number = 0, body } = message as { request_seq?: number; body?: unknown };
    waiting.get(number)?.(body);
    waiting.delete(number);
  });
  let seq = 0;
  const request = (command: string, parameters: object) =>
    new Promise<unknown>((resolve) => {
      waiting.set(++seq, resolve);
      input.write(`${JSON.stringify({ seq, type: "request", command, arguments: parameters })}\n`);
    });
  return {
    reload: async () => {},
    open: async (file, fileContent) => void (await request("updateOpen", { openFiles: [{ file, fileContent }] })),
    async errors(file) {
      const errors = tsserverErrors.parse(await request("semanticDiagnosticsSync", { file }));
      return errors.flatMap(({ category, text, start }) =>
        category === "error" ? { line: start.line, message: text } : [],
      );
    },
    close: async (file) => void (await request("updateOpen", { closedFiles: [file] })),
  };
}

import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decode } from "../../workspace/encoding.js";
import { mostMbOf } from "../../workspace/files.js";
import { isNotebook, sourceText } from "../../workspace/notebook.js";
import { holdsKey } from "../../workspace/secrets.js";
import { extractFacts } from "../facts/extract.js";
import type { FileSymbol } from "../facts/facts.js";
import { unoptimizedModules } from "../facts/syntax.js";
import { frameworksIn } from "../http/table.js";
import { entryFor } from "../languages/table.js";
import { packTerms } from "../terms.js";
import { MAX_FILE_BYTES, type Suspect } from "./scan.js";
import { IDS_PER_FILE } from "./schema.js";

export interface Parsed {
  symbols: FileSymbol[];
  terms: Uint8Array;
  /** As the JSON that is stored. Absent for a file that is only sections. */
  facts?: { outline: string; shared: string; references: string };
  /** Likewise. Absent for a file that neither serves nor requests anything. */
  httpSites?: string;
}

export type Loaded = { path: string; stamp: string; hash: string } & (
  | { outcome: "unchanged" }
  | { outcome: "skipped"; reason: string }
  | ({ outcome: "parsed" } & Parsed)
);

const MINIFIED_NAME = /[.-]min\.(m?js|css)$|\.(m?js|css|d\.ts)\.map$/;
const MINIFIED_LINE_LENGTH = 500;

interface Batch {
  root: string;
  suspects: Suspect[];
  /** The grammars that the main thread has compiled for a worker. */
  modules?: typeof unoptimizedModules;
}

/** Runs in a worker, or in line for a small refresh. */
export default async function loadFiles({ root, suspects, modules }: Batch): Promise<Loaded[]> {
  for (const [grammar, module] of modules ?? []) unoptimizedModules.set(grammar, module);
  const loaded: Loaded[] = [];
  for (const suspect of suspects) loaded.push(await loadFile(root, suspect));
  return loaded;
}

async function loadFile(root: string, { path, stamp, size, knownHash }: Suspect): Promise<Loaded> {
  const mostMb = isNotebook(path) ? mostMbOf(path) : MAX_FILE_BYTES / 2 ** 20;
  const bytes = size > mostMb * 2 ** 20 ? `larger than ${mostMb} MB` : read(join(root, path));
  const file = { path, stamp, hash: typeof bytes === "string" ? bytes : hash("sha1", bytes, "base64") };
  if (file.hash === knownHash) return { ...file, outcome: "unchanged" };
  const skip = (reason: string): Loaded => ({ ...file, outcome: "skipped", reason });
  if (typeof bytes === "string") return skip(bytes);
  if (holdsKey(path, bytes)) return skip("may hold secrets");
  const decoded = decode(bytes);
  if (!decoded) return skip("binary");
  const text = sourceText(path, decoded.text);
  if (text.length > MAX_FILE_BYTES) return skip("larger than 1 MB");
  if (isMinified(path, text)) return skip("minified");

  const { symbols, outline, shared, references } = await extractFacts(path, text);
  if (symbols.length > IDS_PER_FILE) return skip("too many symbols");
  const facts =
    outline.places.length + shared.length + references.length > 0 || outline.keys.length > 1
      ? { outline: JSON.stringify(outline), shared: JSON.stringify(shared), references: JSON.stringify(references) }
      : undefined;
  const httpSites = await httpSitesIn(path, text, symbols);
  return { ...file, outcome: "parsed", symbols, terms: packTerms(path, text, symbols), facts, httpSites };
}

async function httpSitesIn(path: string, text: string, symbols: FileSymbol[]): Promise<string | undefined> {
  const language = entryFor(path);
  const frameworks = language?.loadHttp ? frameworksIn(path, language.name, text) : [];
  if (!language || frameworks.length === 0) return undefined;
  const { readSites } = await import("../http/reading/sites.js");
  const sites = await readSites({ path, text, language }, symbols, frameworks);
  return sites.length > 0 ? JSON.stringify(sites) : undefined;
}

function read(file: string): Buffer | "unreadable" {
  try {
    return readFileSync(file);
  } catch {
    return "unreadable";
  }
}

/** Prose may keep each paragraph on one line, so it is not judged by the length of its lines. */
function isMinified(path: string, text: string): boolean {
  if (MINIFIED_NAME.test(path)) return true;
  if (text.length < 4 * MINIFIED_LINE_LENGTH || /\.(md|mdx|markdown|rst|txt|ipynb)$/i.test(path)) return false;
  const enough = text.length / MINIFIED_LINE_LENGTH;
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0 && lines < enough; at = text.indexOf("\n", at + 1)) lines++;
  return lines < enough;
}

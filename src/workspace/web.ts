import { MIMEType } from "node:util";
import TurndownService from "turndown";
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import { KeyholeError, messageOf } from "../errors.js";
import { decode } from "./encoding.js";

const MOST_MB = 5;
const MOST_REDIRECTS = 5;
const TIMEOUT_MS = 30_000;
const HEADERS = { accept: "text/markdown, text/html;q=0.9, */*;q=0.8", "user-agent": "keyhole" };
const FURNITURE = ["script", "style", "noscript", "template", "svg", "nav", "footer", "iframe", "img"];

/** A page as Markdown, or any other text as it is. `admit` sees each address before it is asked, redirects too, and may throw. */
export async function fetchPage(address: string, admit: (url: URL) => Promise<void>, signal?: AbortSignal) {
  const dispatcher = new EnvHttpProxyAgent();
  let url: URL | undefined;
  try {
    for (let next = address, hops = 0; hops <= MOST_REDIRECTS; hops++) {
      url = new URL(next, url);
      if (!/^https?:$/.test(url.protocol)) throw new Error("only http and https are read");
      await admit(url);
      const deadline = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
      const response = await fetch(url, { dispatcher, headers: HEADERS, redirect: "manual", signal: deadline });
      const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
      if (!location) return await textOf(response, url);
      next = location;
    }
    throw new Error("it redirects too often");
  } catch (error) {
    if (signal?.aborted || error instanceof KeyholeError) throw error;
    const why = messageOf(error instanceof Error && error.cause ? error.cause : error);
    throw new KeyholeError("refused", `${url ?? address} could not be read: ${why}.`, { cause: error });
  } finally {
    await dispatcher.destroy();
  }
}

async function textOf(response: Response, url: URL): Promise<string> {
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MOST_MB * 2 ** 20) throw new Error(`it is over ${MOST_MB} MB`);
    chunks.push(chunk);
  }
  const type = new MIMEType(response.headers.get("content-type") ?? "text/plain");
  const [bytes, charset] = [Buffer.concat(chunks), type.params.get("charset")];
  const text = charset ? new TextDecoder(charset).decode(bytes) : decode(bytes)?.text;
  if (text === undefined || type.subtype === "pdf") throw new Error(`it is ${type.essence}, not text`);
  return type.subtype.includes("html") ? markdownOf(text, url) : text;
}

function markdownOf(html: string, base: URL): string {
  const absolute = (href: string) => (URL.canParse(href, base.href) ? new URL(href, base).href : href);
  const converter = new TurndownService({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" })
    .addRule("furniture", { filter: (node) => FURNITURE.includes(node.localName), replacement: () => "" })
    .addRule("code", {
      filter: "pre",
      replacement: (_, node) => `\n\n\`\`\`\n${node.textContent?.trimEnd()}\n\`\`\`\n\n`,
    })
    .addRule("row", { filter: "tr", replacement: (cells) => `\n${cells}|\n` })
    .addRule("cell", { filter: ["th", "td"], replacement: (text) => `| ${text.trim().replace(/\s*\n\s*/g, " ")} ` })
    .addRule("link", {
      filter: "a",
      replacement(text, node) {
        const href = node.getAttribute("href") ?? "#";
        return href.startsWith("#") || text.trim() === "" ? text : `[${text}](${absolute(href)})`;
      },
    });
  // A model reads the page and nothing renders it, so `snake_case` is better left unescaped.
  converter.escape = (text) => text;
  return converter.turndown(html);
}

import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import { fenced, paragraphs } from "../../context/wording.js";
import { KeyholeError } from "../../errors.js";
import { readText } from "../../workspace/files.js";
import { allowPath } from "../../workspace/policy.js";
import { isSecret } from "../../workspace/secrets.js";
import { treePath } from "../../workspace/tree.js";
import type { Editor } from "./editor.js";

/** What a block adds to the message: words in its own place, and some text after all the words. */
interface Piece {
  words: string;
  attachment?: string;
}

/** A prompt as one message. The user is told of each part that cannot be used. */
export function messageFrom(editor: Editor, blocks: ContentBlock[]): string {
  const pieces = blocks.map((block): Piece => {
    try {
      return pieceOf(editor, block);
    } catch (error) {
      if (!(error instanceof KeyholeError)) throw error;
      editor.say(error.message);
      return { words: "" };
    }
  });
  const words = pieces.reduce(
    (text, { words }) => text + (/\S$/.test(text) && /^[^\s.,;:!?)]/.test(words) ? " " : "") + words,
    "",
  );
  return paragraphs(words.trim(), ...pieces.map(({ attachment }) => attachment));
}

function pieceOf(editor: Editor, block: ContentBlock): Piece {
  if (block.type === "text") return { words: block.text };
  if (block.type === "resource_link") return resource(editor, block.uri);
  if (block.type === "resource" && "text" in block.resource) {
    return resource(editor, block.resource.uri, block.resource.text);
  }
  throw new KeyholeError("input", "Keyhole reads only text, so an attachment was left out.");
}

/** A file of the tree becomes a mention, and the run reads as much of it as fits. Only other text is sent along. */
function resource(editor: Editor, uri: string, text?: string): Piece {
  const file = fileAt(uri);
  const inside = file && (treePath({ root: editor.cwd }, file) ?? treePath(editor.tree, file));
  if (file === undefined || inside === undefined) {
    const name = file ?? uri;
    if (isSecret(name)) throw new KeyholeError("refused", `${name} may hold secrets, so it was left out.`);
    if (text === undefined) editor.say(`${name} is outside the working tree, so the model sees only its name.`);
    return { words: name, attachment: text && `${name}:\n${fenced(text)}` };
  }
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) return { words: `\`${inside || "."}/\`` };

  const path = allowPath(editor.tree, inside);
  const [, line] = /#L(\d+)/.exec(uri) ?? [];
  const place = line ? `${path}:${line}` : path;
  const isAsSaved = text === readText(editor.tree, path);
  return { words: `@"${place}"`, attachment: text && !isAsSaved ? `${place}:\n${fenced(text, path)}` : undefined };
}

function fileAt(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

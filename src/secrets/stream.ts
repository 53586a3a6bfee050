import { StringDecoder } from "node:string_decoder";
import { findSecrets, redact } from "../secrets.js";
import { LONGEST_PRIVATE_KEY, openPrivateKeyAt } from "./shapes.js";

/** A line that grows past this is passed on without waiting for its end. */
const LONGEST_LINE = 4 * LONGEST_PRIVATE_KEY;

/** Masks output that comes in chunks. An unfinished line or private key is held back, since a chunk may split a secret. */
export function redactingWriter(write: (text: string) => void): { write(chunk: Buffer): void; end(): void } {
  const decoder = new StringDecoder();
  let held = "";
  return {
    write(chunk) {
      const text = decoder.write(chunk);
      held += text;
      if (!text.includes("\n") && held.length < LONGEST_LINE) return;
      const cut = safeCut(held);
      write(redact(held.slice(0, cut)));
      held = held.slice(cut);
    },
    end() {
      write(redact(held + decoder.end()));
      held = "";
    },
  };
}

function safeCut(text: string): number {
  const lineStart = text.lastIndexOf("\n") + 1;
  if (text.length - lineStart < LONGEST_LINE) {
    const key = openPrivateKeyAt(text.slice(0, lineStart));
    return key !== undefined && lineStart - key < LONGEST_PRIVATE_KEY ? key : lineStart;
  }
  const middle = text.length - LONGEST_PRIVATE_KEY;
  const key = openPrivateKeyAt(text.slice(0, middle));
  if (key !== undefined && middle - key < LONGEST_PRIVATE_KEY) return key;
  const cut = findSecrets(text).find(({ start, end }) => start < middle && middle < end)?.end ?? middle;
  return /[\uDC00-\uDFFF]/.test(text[cut] ?? "") ? cut + 1 : cut;
}

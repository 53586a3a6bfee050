/** Byte-level vocabularies spell each unprintable byte as a character from U+0100 on, in order. */
const UNPRINTABLE = Array.from({ length: 256 }, (_, byte) => byte).filter(
  (byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad,
);

export type Spelling = "byte-level" | "sentencepiece";

/** The bytes that a vocabulary's entry stands for. They may be only part of a character. */
export function bytesOf(entry: string, spelling: Spelling): Buffer {
  if (spelling === "byte-level") {
    const codes = Array.from(entry, (character) => character.charCodeAt(0));
    return Buffer.from(codes.map((code) => UNPRINTABLE[code - 0x100] ?? code));
  }
  const hex = /^<0x([0-9A-F]{2})>$/.exec(entry)?.[1];
  return hex ? Buffer.from(hex, "hex") : Buffer.from(entry.replaceAll("▁", " "));
}

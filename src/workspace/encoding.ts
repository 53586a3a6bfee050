import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { KeyholeError } from "../errors.js";

/** How a file was saved: all that is needed to save it so again. */
export interface Encoding {
  name: string;
  hasBom?: boolean;
  /** Every line ends in a bare CR. The text has LF instead, which is all that parsers count lines by. */
  endsInCr?: boolean;
  /** The name is a guess. Only these characters, which the file holds, and ASCII are sure to be written rightly. */
  sureOnlyOf?: ReadonlySet<string>;
  /** Some of the file's bytes would not come back as they were. */
  isLossy?: boolean;
}

/** A file's text, other line ends untouched and any BOM left off. */
export interface Decoded {
  text: string;
  encoding: Encoding;
}

export const UTF8: Encoding = { name: "utf-8" };

const BOM = "\uFEFF";
/** Two zero bytes in a row can belong to different characters of UTF-16, but three cannot. */
const NUL_IN_ANY_ENCODING = Buffer.alloc(3);
/** Those that source files come in, and that iconv-lite can write. */
const ENCODINGS = [
  ...["utf-16", "cp874", "cp932", "cp949", "euc-jp", "gb18030", "big5", "koi8-r", "koi8-u", "cp866"],
  ...[0, 1, 2, 3, 4, 5, 6, 7, 8].map((digit) => `cp125${digit}`),
  ...[1, 2, 5, 7, 9, 15].map((part) => `iso-8859-${part}`),
];

// Nearly every file is UTF-8, so the two libraries are loaded only for one that is not.
const require = createRequire(import.meta.url);
const iconv = (): typeof import("iconv-lite") => require("iconv-lite");
const chardet = (): typeof import("jschardet").chardet => require("jschardet").chardet;

/** Undefined if the bytes are not text. */
export function decode(bytes: Buffer): Decoded | undefined {
  // Most binary files end here, which spares the detector: it is slow to give up.
  if (bytes.subarray(0, 8192).includes(NUL_IN_ANY_ENCODING)) return undefined;
  const decoded = isUtf8(bytes) ? { text: bytes.toString(), encoding: UTF8 } : decodeDetected(bytes);
  if (!decoded || decoded.text.slice(0, 8192).includes("\0")) return undefined;
  const hasBom = decoded.text.startsWith(BOM);
  const text = decoded.text.slice(hasBom ? 1 : 0);
  const endsInCr = !text.includes("\n") && text.includes("\r");
  return { text: endsInCr ? text.replaceAll("\r", "\n") : text, encoding: { ...decoded.encoding, hasBom, endsInCr } };
}

function decodeDetected(bytes: Buffer): Decoded | undefined {
  const { detect, MINIMUM_THRESHOLD } = chardet();
  const { encoding, confidence } = detect(bytes, { includeEncodings: ENCODINGS, maxBytes: bytes.length });
  if (encoding === null) return undefined;
  // The detector's name leaves the order of the bytes to the BOM.
  const name = encoding === "UTF-16" ? `UTF-16${bytes[0] === 0xfe ? "BE" : "LE"}` : encoding;
  const text = iconv().decode(bytes, name, { stripBOM: false });
  const isLossy = !bytes.equals(iconv().encode(text, name));
  return { text, encoding: { name, isLossy, ...(confidence < MINIMUM_THRESHOLD && { sureOnlyOf: new Set(text) }) } };
}

/** Refuses, with the cause, what would not read back as this text or would change a byte that the text did not. */
export function encode({ text, encoding }: Decoded): Buffer {
  const { name, hasBom, endsInCr, sureOnlyOf, isLossy } = encoding;
  const saved = (hasBom ? BOM : "") + (endsInCr ? text.replaceAll("\n", "\r") : text);
  if (name === UTF8.name) return Buffer.from(saved);

  const refuse = (why: string) => new KeyholeError("refused", `The file is not UTF-8${why} convert the file to UTF-8.`);
  if (isLossy) throw refuse(`, and some of its bytes would not survive being saved as ${name}. First`);
  for (const character of new Set(saved.match(/\P{ASCII}/gu))) {
    if (iconv().decode(iconv().encode(character, name), name, { stripBOM: false }) !== character) {
      throw refuse(` but ${name}, which cannot hold "${character}". Escape the character, or`);
    }
    if (sureOnlyOf && !sureOnlyOf.has(character)) {
      throw refuse(`, and holds too little text to tell how it would spell "${character}". Escape the character, or`);
    }
  }
  return iconv().encode(saved, name);
}

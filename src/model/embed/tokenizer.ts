import { createWordPiece, type Tokenize, type TokenizerFile } from "./wordpiece.js";

/** The tokenizer that a `tokenizer.json` describes. Like Model2Vec, it adds no special token and drops unknown ones. */
export async function openTokenizer(file: TokenizerFile): Promise<Tokenize> {
  const wordPiece = createWordPiece(file);
  if (wordPiece) return wordPiece;
  const { Tokenizer } = await import("@huggingface/tokenizers");
  const tokenizer = new Tokenizer(file, {});
  const { unk_id, unk_token = "", vocab } = file.model;
  const unknown = unk_id ?? vocab[unk_token];
  return (text) => {
    const ids: (number | undefined)[] = tokenizer.encode(text, { add_special_tokens: false }).ids;
    return ids.filter((id): id is number => id !== undefined && id !== unknown);
  };
}

import { expect, test } from "vitest";
import { draft } from "../../src/model/local/draft.js";
import { WindowOverflow } from "../../src/model/model.js";
import { firstLine, scoreText } from "../../src/model/scoring.js";

/** A model that cuts any text into these pieces, and gives each -1 and a rival -2. */
function predictorOf(parts, window = 99) {
  const pieces = parts.map((part, id) => ({ id, bytes: Buffer.from(part) }));
  const rivals = ["rival", "", [0xf0]].map((text, at) => ({ id: 90 + at, bytes: Buffer.from(text), logprob: -2 }));
  const predict = async (_ids, from) => ({
    cachedTokens: 0,
    expected: pieces.slice(from).map((piece) => [...rivals, { ...piece, logprob: -1 }]),
  });
  return { window, tokenize: async () => pieces, predict };
}

const score = async (parts, prefix, text) =>
  (await scoreText(predictorOf(parts), prefix, text)).tokens.map(({ text, offset, logprob }) => [
    text,
    offset,
    logprob,
  ]);

test("a token that straddles the border has a negative offset", async () => {
  expect(await score(["é:", "\n   ", " x"], "é:\n", "    x")).toEqual([
    ["\n   ", -1, -1],
    [" x", 3, -1],
  ]);
});

test("tokens that split a character are scored as one", async () => {
  expect(await score(["a", [0xf0, 0x9f], [0xa6, 0x80], "b"], "a", "🦀b")).toEqual([
    ["🦀", 0, -2],
    ["b", 2, -1],
  ]);
});

test("with no prefix the first token is not judged, and a tokenizer's own space is dropped", async () => {
  expect(await score([" a", " b"], "", "a b")).toEqual([
    ["a", 0, 0],
    [" b", 1, -1],
  ]);
});

test("alternatives leave out the token itself, control tokens and parts of characters", async () => {
  const { tokens } = await scoreText(predictorOf(["a", "b"]), "a", "b");
  expect(tokens[0].alternatives).toEqual([{ text: "rival", logprob: -2 }]);
});

test("text beyond the window is an overflow", async () => {
  await expect(scoreText(predictorOf(["a", "b"], 2), "a", "b")).rejects.toBeInstanceOf(WindowOverflow);
});

test("a line ends inside a token, and without its carriage return", () => {
  expect(firstLine("x):\r\n    y", false)).toMatchObject({ text: "x):", finish: "stop" });
  expect(firstLine("x)", false).finish).toBe("length");
});

test("a draft is what followed the longest earlier match", () => {
  expect(draft([9, 1, 2, 3], [[2, 3, 7, 1, 2, 3, 4, 5, 6, 8]])).toEqual([4, 5, 6]);
  expect(
    draft(
      [1, 2, 3],
      [
        [1, 2, 3],
        [3, 4],
      ],
    ),
  ).toEqual([]);
});

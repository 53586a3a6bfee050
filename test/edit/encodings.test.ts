import iconv from "iconv-lite";
import { expect, it } from "vitest";
import { request } from "./support.js";

const PAGE = '<meta charset="windows-1251">\r\n<p>Меню</p>\r\n';

function replace(text, encoding, oldText, newText) {
  const files = { "a.html": iconv.encode(text, encoding) };
  return request(files, { kind: "replace", path: "a.html", edits: [{ oldText, newText }] });
}

it.each([
  ["windows-1251", PAGE, "Меню", "Цены"],
  ["shift_jis", "<p>在庫を確認してから、注文を受け付けます。</p>\n", "注文", "予約"],
  ["windows-1252", "<p>Le café</p>\n", "Le café", "Un thé"],
  ["utf-16be", "\uFEFF<p>Меню</p>\n", "Меню", "café"],
])("text is found and written in %s", async (encoding, text, oldText, newText) => {
  const { changes } = await replace(text, encoding, oldText, newText);
  expect(changes[0].after).toEqual(iconv.encode(text.replace(oldText, newText), encoding));
});

it("refuses a character that the encoding lacks, or that a guess at it may spell wrongly", async () => {
  expect((await replace(PAGE, "windows-1251", "Меню", "café")).error).toMatch(/1251, which cannot hold "é"/);
  expect((await replace("<p>я</p>\n", "windows-1251", "<p>", "<p>café")).reason).toBe("forbidden");
  expect((await replace("<p>café</p>\n", "latin1", "<p>", "<p>Ä")).error).toContain("too little text");
});

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../src", import.meta.url));
const ROWS = [
  ["errors", "grant", "secrets"],
  ["workspace", "store", "settings"],
  ["graph", "model"],
  ["memory", "verify"],
  ["search", "edit"],
  ["context", "proof"],
  ["repair"],
  ["agent"],
  ["serve", "lab"],
  ["cli", "index"],
];

const layerOf = (file) => file.split(sep)[0].replace(/\.[jt]s$/, "");
const rowOf = (layer) => ROWS.findIndex((row) => row.includes(layer));

test("a folder imports only from rows below its own", () => {
  const files = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const upward = files.flatMap((file) =>
    [...readFileSync(join(SOURCE, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+\.js)"/g)]
      .map(([, target]) => layerOf(relative(SOURCE, join(SOURCE, dirname(file), target))))
      .filter((layer) => layer !== layerOf(file) && rowOf(layer) >= rowOf(layerOf(file)))
      .map((layer) => `${file} imports ${layer}`),
  );
  expect(files.length).toBeGreaterThan(0);
  expect(upward).toEqual([]);
});

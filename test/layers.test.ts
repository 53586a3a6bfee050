import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../src", import.meta.url));
const ROWS = [
  ["errors", "grant", "lists", "secrets"],
  ["workspace", "store", "settings"],
  ["graph", "model"],
  ["memory", "verify"],
  ["search", "edit"],
  ["context", "proof"],
  ["tools", "repair"],
  ["agent"],
  ["serve", "lab"],
  ["project"],
  ["cli", "index"],
];

const layerOf = (file) => file.split(sep)[0].replace(/\.[jt]s$/, "");
const rowOf = (layer) => ROWS.findIndex((row) => row.includes(layer));

const files = readdirSync(SOURCE, { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
const importsOf = (file) =>
  [...readFileSync(join(SOURCE, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)\.js"/g)].map(([, target]) =>
    relative(SOURCE, join(SOURCE, dirname(file), `${target}.ts`)),
  );

test("a folder imports only from rows below its own", () => {
  const upward = files.flatMap((file) =>
    importsOf(file)
      .map(layerOf)
      .filter((layer) => layer !== layerOf(file) && rowOf(layer) >= rowOf(layerOf(file)))
      .map((layer) => `${file} imports ${layer}`),
  );
  expect(files.length).toBeGreaterThan(0);
  expect(upward).toEqual([]);
});

test("no files import each other in a circle, not even for types", () => {
  const circles = [];
  const finished = new Set();
  const visit = (file, way) => {
    if (way.includes(file)) circles.push([...way.slice(way.indexOf(file)), file].join(" -> "));
    if (way.includes(file) || finished.has(file)) return;
    for (const next of importsOf(file)) visit(next, [...way, file]);
    finished.add(file);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

// Files that are long in one way. Each language gives its spelling of a few constructs, and SHAPES repeats them.

const braces = (head, body) => `${head} {\n${body}}\n`;
const indented = (text, nothing) => (text || `${nothing}\n`).replace(/^(?=.)/gm, "    ");
const ended = (head, body) => `${head}\n${body}end\n`;

const C_LIKE = {
  comment: "//",
  type: (name, body, base) => braces(`class ${name}${base ? ` extends ${base}` : ""}`, body),
  statement: (code) => `${code};\n`,
  branch: (n) => `if (f(a) == ${n}) { g(a); } else\n`,
};
const SCRIPT = {
  ...C_LIKE,
  function: (name, body) => braces(`export function ${name}(a)`, body),
  method: (name, body) => braces(`${name}(a)`, body),
  import: (n) => `import { f${n} } from "./m${n}";\n`,
  variable: (name, value) => `const ${name} = ${value};\n`,
  list: (names) => `export const ${names.join(" = 1,\n")} = 1;\n`,
  route: (n) => `app.get("/r${n}", (req, res) => fetch("/r${n + 1}"));\n`,
};
const JAVA = {
  ...C_LIKE,
  method: (name, body, type = "int") => braces(`public int ${name}(${type} a)`, body),
  import: (n) => `import p.M${n};\n`,
  list: (names) => braces("class T", `static final int ${names.join(" = 1,\n")} = 1;\n`),
  variable: (name, value) => `int ${name} = ${value};\n`,
};
const C = {
  ...C_LIKE,
  function: (name, body) => braces(`int ${name}(int a)`, body),
  method: (name, body, type = "int") => braces(`int ${name}(${type} a)`, body),
  type: (name, body, base) => `struct ${name}${base ? ` : ${base}` : ""} {\n${body}};\n`,
  import: (n) => `#include "m${n}.h"\n`,
  variable: JAVA.variable,
  list: (names) => `int ${names.join(",\n")};\n`,
};
const keyworded = (keyword, extending) => {
  const method = (name, body, type = "Int") => braces(`${keyword} ${name}(a: ${type})`, body);
  return {
    comment: "//",
    function: method,
    method,
    type: (name, body, base) => braces(`class ${name}${base ? ` ${extending} ${base}` : ""}`, body),
    import: (n) => `import p.M${n}\n`,
    branch: C_LIKE.branch,
    statement: (code) => `${code}\n`,
    variable: (name, value) => `var ${name} = ${value}\n`,
  };
};
const python = (name, body) => `def ${name}(a):\n${indented(body, "pass")}`;
const ruby = (name, body) => ended(`def ${name}(a)`, body);
const rust = (name, body) => braces(`fn ${name}(a: u8)`, body);
const php = (name, body) => braces(`function ${name}($a)`, body);
const component = (open, close, use) => ({
  ...SCRIPT,
  file: (code) => `${open}\n${code}${close}\n`,
  markup: (count) => `${open}\nfunction f(a) {}\n${close}\n<template>\n${repeat(count, use)}</template>\n`,
});

export const LANGUAGES = {
  py: {
    comment: "#",
    function: python,
    method: python,
    type: (name, body, base) => `class ${name}(${base ?? ""}):\n${indented(body, "pass")}`,
    import: (n) => `from m${n} import f${n}\n`,
    statement: (code) => `${code}\n`,
    variable: (name, value) => `${name} = ${value}\n`,
    route: (n) => `@app.get("/r${n}")\ndef r${n}():\n    requests.get("/r${n + 1}")\n`,
  },
  js: SCRIPT,
  ts: { ...SCRIPT, overload: (n) => `m(a: T${n}): void;\n` },
  go: {
    comment: "//",
    file: (code) => `package p\n${code}`,
    function: (name, body) => braces(`func ${name}(a int)`, body),
    method: (name, body) => braces(`func (t T) ${name}(a int)`, body),
    type: (name, body, base) => `type ${name} struct { ${base ?? ""} }\n${body.replaceAll("(t T)", `(t ${name})`)}`,
    import: (n) => `import "p/m${n}"\n`,
    list: (names) => `const (\n${names.join("\n")}\n)\n`,
    statement: (code) => `${code}\n`,
    variable: (name, value) => `var ${name} = ${value}\n`,
  },
  rs: {
    ...C_LIKE,
    function: rust,
    method: rust,
    type: (name, body, base) => `struct ${name};\n${braces(`impl ${base ? `${base} for ` : ""}${name}`, body)}`,
    import: (n) => `use crate::m${n}::f${n};\n`,
    variable: (name, value) => `const ${name}: u8 = ${value};\n`,
  },
  java: JAVA,
  cs: {
    ...JAVA,
    type: (name, body, base) => braces(`class ${name}${base ? ` : ${base}` : ""}`, body),
    import: (n) => `using P.M${n};\n`,
    list: (names) => JAVA.list(names).replace("static final", "const"),
  },
  c: C,
  cpp: C,
  rb: {
    comment: "#",
    function: ruby,
    method: ruby,
    type: (name, body, base) => ended(`class ${name}${base ? ` < ${base}` : ""}`, body),
    import: (n) => `require "m${n}"\n`,
    statement: (code) => `${code}\n`,
    variable: (name, value) => `${name.toUpperCase()} = ${value}\n`,
  },
  php: {
    ...C_LIKE,
    file: (code) => `<?php\n${code}`,
    function: php,
    method: php,
    list: (names) => `const ${names.join(" = 1,\n")} = 1;\n`,
    import: (n) => `use P\\M${n};\n`,
    statement: (code) => `${code.replaceAll(".", "->").replace(/\b[ax]\b/g, "$$$&")};\n`,
    variable: (name, value) => `const ${name} = ${value};\n`,
  },
  kt: keyworded("fun", ":"),
  swift: keyworded("func", ":"),
  scala: keyworded("def", "extends"),
  dart: { ...C, type: C_LIKE.type, import: (n) => `import 'm${n}.dart';\n` },
  lua: {
    comment: "--",
    function: (name, body) => ended(`function ${name}(a)`, body),
    method: (name, body) => ended(`function T:${name}(a)`, body),
    type: (name, body) => `local ${name} = {}\n${body.replaceAll("T:", `${name}:`)}`,
    import: (n) => `local m${n} = require("m${n}")\n`,
    statement: (code) => `${code}\n`,
    variable: (name, value) => `local ${name} = ${value}\n`,
  },
  sh: {
    comment: "#",
    function: (name, body) => braces(`${name}()`, body || ":\n"),
    method: (name, body) => braces(`${name}()`, body || ":\n"),
    type: (_name, body) => body,
    import: (n) => `source ./m${n}.sh\n`,
    statement: (code) => `${code.replace(" = ", "=").replaceAll("(a)", "").replaceAll(".", " | ")}\n`,
    variable: (name, value) => `${name.toUpperCase()}=${value}\n`,
  },
  vue: component("<script setup>", "</script>", (n) => `<Row v-for="x in f(${n})" :key="x">{{ f(x) }}</Row>\n`),
  svelte: component("<script>", "</script>", (n) => `{#each f(${n}) as x}<Row id={x}>{f(x)}</Row>{/each}\n`),
  astro: component("---", "---", (n) => `{f(${n}).map((x) => <Row id={x}>{f(x)}</Row>)}\n`),
};

function repeat(count, line) {
  return Array.from({ length: count }, (_, n) => line(n)).join("");
}

const between = (it, filler) => it.type("T", it.method("first", "") + filler + it.method("last", ""));
const inBody = (it, body) => it.type("T", it.method("m", body));
const topLevel = (it, count, each) => (it.function ? repeat(count, each) : it.type("T", repeat(count, each)));
const callTo = (it, name) => it.statement(`${name}(a)`);

/** Each makes a file's code from a language and a count, or nothing if the language has no such construct. */
export const SHAPES = {
  comments: (it, count) =>
    between(
      it,
      repeat(count, (n) => `${it.comment} it's """line""" ${n}\n`),
    ),
  "blank lines": (it, count) => between(it, "\n".repeat(10 * count)),
  imports: (it, count) => repeat(count, it.import),
  functions: (it, count) => topLevel(it, count, (n) => (it.function ?? it.method)(`f${n}`, callTo(it, `f${n + 1}`))),
  "comments, functions": (it, count) => `${it.comment} A line.\n`.repeat(count) + SHAPES.functions(it, count / 2),
  list: (it, count) => it.list?.(Array.from({ length: count }, (_, n) => `V${n}`)),
  branches: (it, count) => it.branch && inBody(it, `${repeat(count / 4, it.branch)}{}\n`),
  variables: (it, count) => topLevel(it, count, (n) => it.variable(`v${n + 1}`, `v${n}`)),
  members: (it, count) =>
    it.type(
      "T",
      repeat(count, (n) => it.method(`m${n}`, callTo(it, `m${n + 1}`))),
    ),
  overloads(it, count) {
    const overloads = repeat(
      count / 2,
      it.overload ?? ((n) => it.method("m", callTo(it, "m") + callTo(it, "a.m"), `T${n}`)),
    );
    return it.type("Base", overloads) + it.type("T", overloads, "Base");
  },
  subclasses: (it, count) => repeat(count / 4, (n) => it.type(`T${n + 1}`, it.method(`m${n}`, ""), `T${n}`)),
  assignments: (it, count) => inBody(it, it.statement("x = x.next(a)").repeat(count)),
  chain: (it, count) =>
    inBody(it, it.statement(`a${repeat(count, (n) => `.m${n}(a)`).replace(/(.{80,}?\.)/g, "$1\n")}`)),
  operators: (it, count) => inBody(it, it.statement(`x = ${"f(a) +\n".repeat(count)}1`)),
  routes: (it, count) => it.route && repeat(count / 2, it.route),
};

export function fileOf(extension, shape, count) {
  const language = LANGUAGES[extension];
  if (shape === "markup") return language.markup?.(count);
  const code = SHAPES[shape](language, count);
  return code && (language.file?.(code) ?? code);
}

import fc from "fast-check";

// Few names, so that random files do refer to each other, hide each other's names and form cycles.
export const pick = fc.constantFrom;
export const fn = pick("f", "g");
export const type = pick("A", "B");
export const method = pick("run", "halt");
export const written = (strings: TemplateStringsArray, ...parts) =>
  fc.tuple(...parts).map((values) => String.raw({ raw: strings }, ...values));

const settingsFile = (path, text) => fc.record({ path, text });
const space = pick("p", "q");

/** For each language: the paths of its files, what a file starts with, and the statements that follow. */
export const PROGRAMS = [
  {
    name: "Go",
    path: pick("a.go", "b.go", "p/a.go", "p/b.go", "q/a.go"),
    head: written`package ${space}\nimport ${pick("", "p", ".")} "m/${space}"`,
    statement: fc.oneof(
      written`type ${type} struct { ${pick("", "A", "B", "p.A")} }`,
      written`type ${type} interface { ${method}() }`,
      written`func (x *${type}) ${method}() { x.${method}() }`,
      written`func ${fn}() ${type} { ${pick("", "p.")}${fn}().${method}() }`,
    ),
    settings: [settingsFile(pick("go.mod", "p/go.mod"), pick("module m", "module m/q", "module n\nreplace m => ./"))],
  },
  {
    name: "Rust",
    path: pick("src/lib.rs", "src/main.rs", "src/p.rs", "src/p/mod.rs", "src/p/q.rs", "src/q.rs"),
    head: pick("mod p; mod q;", "mod q; use super::*;", "use m::*;"),
    statement: fc.oneof(
      written`pub use ${pick("crate", "super", "p", "q", "m")}::${pick("*", "A", "f", "q")};`,
      written`${pick("struct", "trait")} ${type} {}`,
      written`impl ${pick("", "A for", "B for")} ${type} { fn ${method}(&self) { self.${method}() } }`,
      written`fn ${fn}() -> ${type} { ${fn}().${method}() }`,
    ),
    settings: [settingsFile(pick("Cargo.toml"), written`[package]\nname = "${pick("m", "n")}"`)],
  },
  {
    name: "Java",
    path: pick("A.java", "B.java", "C.java", "D.java"),
    head: written`package ${space}; import ${space}.${pick("*", "A")};`,
    statement: written`class ${type} extends ${type} { ${type} ${method}(${pick("", "int n")}) { ${method}(${pick("", "1")}).run(); } }`,
  },
  {
    name: "C#",
    path: pick("A.cs", "B.cs", "C.cs", "D.cs"),
    head: written`${pick("", "global")} using ${space}; namespace ${space};`,
    statement: written`${pick("class", "partial class", "interface")} ${type} : ${type} { ${type} ${method}() { ${method}().run(); } }`,
  },
  {
    name: "C and C++",
    path: pick("p.h", "q.h", "x/p.h", "a.cpp", "b.cpp", "c.c"),
    head: written`#include "${space}.h"`,
    statement: fc.oneof(
      written`${type} *${fn}();`,
      written`${pick("", "static")} ${type} *${fn}() { ${fn}()->${method}(); }`,
      written`struct ${type} ${pick("", "{}", ": A { void run(); }", ": B {}")};`,
      written`void ${type}::${method}() { ${method}(); }`,
    ),
  },
  {
    name: "Ruby",
    path: pick("a.rb", "b.rb", "lib/p.rb", "lib/q.rb"),
    head: written`require "${space}"`,
    statement: fc.oneof(
      written`class ${type} ${pick("", "< A", "< B")}\n def ${pick("", "self.")}${method}\n ${method}.run\n ${type}.new\n end\nend`,
      written`module ${type}\n include ${type}\n class ${type}; end\nend`,
      written`def ${fn}\n ${fn}.${method}\n ${type}.${method}\nend`,
    ),
  },
  {
    name: "PHP",
    path: pick("a.php", "b.php", "c.php", "d.php"),
    head: written`<?php ${pick("", "namespace p;", "namespace q;", "namespace q; use p\\A;")}`,
    statement: fc.oneof(
      written`class ${type} extends ${type} { function ${method}() { $this->${method}(); } }`,
      written`function ${fn}(): ${type} { ${fn}()->${method}(); }`,
    ),
  },
];

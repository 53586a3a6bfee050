import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("calls follow default, renamed and namespace imports through barrels", async () => {
  const edges = await edgesIn({
    "lib/a.ts": "export default function () {}\nfunction hidden() {}\nexport { hidden as shown };\nfunction other() {}",
    "lib/index.ts": 'export * from "./a.js";\nexport { default as first } from "./a";\nexport * as all from "./a";',
    "use.ts": `import * as lib from "./lib";
      import { first as one, all } from "./lib/index.js";
      const a = () => one();
      const b = () => lib.shown();
      const c = () => all.default();
      const d = () => lib.other();
      const e = async () => (await import("./lib")).shown();`,
  });
  expect(edges).toEqual([
    "use.ts::a calls lib/a.ts::default",
    "use.ts::b calls lib/a.ts::hidden",
    "use.ts::c calls lib/a.ts::default",
    "use.ts::e calls lib/a.ts::hidden",
  ]);
});

test("CommonJS exports and prototypes resolve", async () => {
  const edges = await edgesIn({
    "stack.js": `function Stack() {}
      Stack.prototype.push = function () { this.grow(); };
      Stack.prototype.grow = function () {};
      module.exports = Stack;`,
    "math.js": "function add() {}\nmodule.exports = { add, sub() {} };",
    "text.js": "exports.trim = () => {};",
    "use.js": `const Stack = require("./stack");
      const { add } = require("./math");
      function f() { new Stack().push(); add(); require("./math").sub(); require("./text").trim(); }`,
  });
  expect(edges).toEqual([
    "stack.js::Stack.push calls stack.js::Stack.grow",
    "use.js::f calls math.js::add",
    "use.js::f calls math.js::sub",
    "use.js::f calls stack.js::Stack.push",
    "use.js::f calls text.js::trim",
  ]);
});

test.each([
  "function f(db: Db | undefined) { db?.get(); }",
  "function f<T extends Db>(db: T) { db.get(); }",
  "function f({ db }: { db: Db }) { db.get(); }",
  "function f(dbs: Db[]) { dbs.filter(Boolean).forEach((db) => db.get()); }",
  "function f(dbs: Map<string, Db>) { dbs.get('a')!.get(); }",
  "function f(dbs: Array<Db>) { for (const db of dbs) db.get(); }",
  "function f(x: unknown) { if (x instanceof Db) x.get(); }",
  "function f(x: Other) { (x as Db).get(); }",
  "function f(db: Other) { { const db = new Db(); db.get(); } }",
  "function f(holder: Holder) { holder.db.get(); }",
  "async function f() { (await connect()).get(); }",
  "let db; function setUp() { db = new Db(); } function f() { db.get(); }",
  "function f() { Db.open().get(); }",
])("the receiver's type is known in %j", async (use) => {
  const library = `export class Db { get() {} static open() { return new this(); } }
    export class Other { get() {} }
    export class Holder { constructor(readonly db: Db) {} }
    export async function connect(): Promise<Db> {}`;
  const edges = await edgesIn({
    "lib.ts": library,
    "use.ts": `import { Db, Other, Holder, connect } from "./lib";\n${use}`,
  });
  expect(edges.filter((edge) => edge.endsWith(".get"))).toEqual(["use.ts::f calls lib.ts::Db.get"]);
});

test("classes extend, implement and override, and this is lost in a plain function", async () => {
  const source = `interface Shape { area(): number }
    class Base { constructor() {} draw() {} }
    class Square extends Base implements Shape {
      constructor() { super(); }
      area() { return [].map(() => this.draw()); }
      late() { setTimeout(function () { this.draw(); }); }
    }`;
  expect(await edgesIn({ "m.ts": source }, "calls|extends|implements|overrides")).toEqual([
    "m.ts::Square extends m.ts::Base",
    "m.ts::Square implements m.ts::Shape",
    "m.ts::Square.area calls m.ts::Base.draw",
    "m.ts::Square.area overrides m.ts::Shape.area",
    "m.ts::Square.constructor calls m.ts::Base.constructor",
    "m.ts::Square.late calls? m.ts::Base.draw",
  ]);
});

test("parameters, loop variables and hoisted variables shadow functions", async () => {
  const source = `function run() {}
    function a(run) { run(); }
    function b(all) { for (const { run } of all) run(); }
    function c() { { var run = other; } run(); }
    function d() { try {} catch (run) { run(); } }`;
  expect(await edgesIn({ "m.js": source }, "calls|references")).toEqual([]);
});

test("a JSX element calls its component, and an HTML tag calls nothing", async () => {
  const source = "function div() {}\nconst Row = () => null;\nconst List = () => <div><Row /></div>;";
  expect(await edgesIn({ "m.tsx": source })).toEqual(["m.tsx::List calls m.tsx::Row"]);
});

test("each package resolves by its own tsconfig, and workspaces by their names", async () => {
  const use =
    'import { f } from "@/f";\nimport { ui } from "@acme/ui";\nimport { g } from "@acme/ui/parts/g";\nf(); ui(); g();';
  const edges = await edgesIn({
    "a/base.json": '{ /* comment */ "compilerOptions": { "paths": { "@/*": ["./src/*"] } }, }',
    "a/tsconfig.json": '{ "extends": "./base" }',
    "a/src/f.ts": "export function f() {}",
    "a/use.ts": use,
    "b/tsconfig.json": "{ broken",
    "b/use.ts": 'import { f } from "@/f";\nf();',
    "ui/package.json": JSON.stringify({
      name: "@acme/ui",
      exports: { ".": { import: "./dist/index.js" }, "./parts/*": "./dist/bits/*.js" },
    }),
    "ui/src/index.ts": "export function ui() {}",
    "ui/src/bits/g.ts": "export function g() {}",
  });
  expect(edges).toEqual([
    "a/use.ts calls a/src/f.ts::f",
    "a/use.ts calls ui/src/bits/g.ts::g",
    "a/use.ts calls ui/src/index.ts::ui",
  ]);
});

import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("names follow packages, and single, star and static imports", async () => {
  const files = {
    "a/Util.java": "package x.a;\npublic class Util { static void go() {} static void stop() {} }",
    "a/Tool.java": "package x.a;\npublic class Tool { static void use() {} }",
    "a/Idle.java": "package x.a;\npublic class Idle {}",
    "b/Tool.java": "package x.b;\nclass Tool { static void use() {} }",
    "b/Main.java": `package x.b;
import x.a.*;
import static x.a.Util.stop;
class Main { void star() { Util.go(); } void own() { Tool.use(); } void bare() { stop(); go(); } }
`,
    "c/Full.java": "package x.c;\nclass Full { void f() { x.a.Tool.use(); Util.go(); } }",
  };
  expect(await edgesIn(files, "calls|imports")).toEqual([
    "b/Main.java imports a/Util.java",
    "b/Main.java imports a/Util.java::Util.stop",
    "b/Main.java::Main.bare calls a/Util.java::Util.stop",
    "b/Main.java::Main.own calls b/Tool.java::Tool.use",
    "b/Main.java::Main.star calls a/Util.java::Util.go",
    "c/Full.java::Full.f calls a/Tool.java::Tool.use",
  ]);
});

test("members are in scope without this, and overloads are told apart across base types", async () => {
  const files = {
    "A.java": `interface Job<T> { void take(T item); }
class Db { Db(int size) {} void query() {} }
class Base { Db db; Db db() { return db; } void go(int n) {} }
class Sub extends Base implements Job<Db> {
  void go() {}
  public void take(Db item) { go(1); }
  void field(int go) { db.query(); go(); }
  void each(List<Db> all) { for (var one : all) one.query(); }
  class Inner { void outer() { db().query(); new Db(1); } }
}
class Last extends Sub { void go(int n) { super.go(); } void go(String s) {} }
`,
  };
  expect(await edgesIn(files, "calls|instantiates|overrides|implements")).toEqual([
    "A.java::Last.go calls A.java::Sub.go",
    "A.java::Last.go overrides A.java::Base.go",
    "A.java::Sub implements A.java::Job",
    "A.java::Sub.Inner.outer calls A.java::Base.db",
    "A.java::Sub.Inner.outer calls A.java::Db.Db",
    "A.java::Sub.Inner.outer calls A.java::Db.query",
    "A.java::Sub.Inner.outer instantiates A.java::Db",
    "A.java::Sub.each calls A.java::Db.query",
    "A.java::Sub.field calls A.java::Db.query",
    "A.java::Sub.field calls A.java::Sub.go",
    "A.java::Sub.take calls A.java::Base.go",
    "A.java::Sub.take overrides A.java::Job.take",
  ]);
});

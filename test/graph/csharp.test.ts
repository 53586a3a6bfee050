import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("names follow namespaces, usings and aliases", async () => {
  const files = {
    "Lib.cs":
      "namespace Shop.Lib { class Tax { public static void Rate() {} } class Fee { public static void Add() {} } }",
    "Root.cs": "namespace Shop;\nclass Log { public static void Line() {} }",
    "Other.cs": "namespace Other;\nclass Tax { public static void Rate() {} }\nclass Lost { void F() { Log.Line(); } }",
    "App.cs": `using Shop.Lib;
using static Shop.Lib.Fee;
using T = Other.Tax;
namespace Shop.App;
class Main { void Used() { Tax.Rate(); } void Outer() { Log.Line(); } void Alias() { T.Rate(); } void Bare() { Add(); } }
`,
  };
  expect(await edgesIn(files, "calls|imports")).toEqual([
    "App.cs imports Lib.cs",
    "App.cs imports Lib.cs::Fee",
    "App.cs imports Other.cs::Tax",
    "App.cs::Main.Alias calls Other.cs::Tax.Rate",
    "App.cs::Main.Bare calls Lib.cs::Fee.Add",
    "App.cs::Main.Outer calls Root.cs::Log.Line",
    "App.cs::Main.Used calls Lib.cs::Tax.Rate",
  ]);
});

test("the parts of a partial class share members and bases, and an interface among the bases is implemented", async () => {
  const files = {
    "Base.cs":
      "interface IJob { void Run(); }\nclass Db { public void Query() {} }\nclass Base { public virtual void Save(int n = 0) {} }",
    "Cart.cs": "partial class Cart : Base, IJob { Db Db { get; } = new Db(); async Task<Db> Load() => Db; }",
    "Cart.More.cs": `partial class Cart {
  public void Run() { Db?.Query(); }
  public override void Save(int n) { base.Save(); }
  void Save(int a, int b) { this.Save(1); }
  async void Later() { var db = await Load(); db.Query(); Cart other = new(); }
}
`,
  };
  expect(await edgesIn(files, "calls|instantiates|extends|implements|overrides")).toEqual([
    "Cart.More.cs::Cart.Later calls Base.cs::Db.Query",
    "Cart.More.cs::Cart.Later calls Cart.cs::Cart.Load",
    "Cart.More.cs::Cart.Later instantiates Cart.cs::Cart",
    "Cart.More.cs::Cart.Run calls Base.cs::Db.Query",
    "Cart.More.cs::Cart.Run overrides Base.cs::IJob.Run",
    "Cart.More.cs::Cart.Save calls Base.cs::Base.Save",
    "Cart.More.cs::Cart.Save calls Cart.More.cs::Cart.Save",
    "Cart.More.cs::Cart.Save overrides Base.cs::Base.Save",
    "Cart.cs::Cart extends Base.cs::Base",
    "Cart.cs::Cart implements Base.cs::IJob",
    "Cart.cs::Cart instantiates Base.cs::Db",
  ]);
});

test("an explicit implementation is no overload, and an initializer names nothing in scope", async () => {
  const source = `interface IJob { void Run(); }
class Job : IJob {
  int Total => 1;
  public void Run() {}
  void IJob.Run() { Run(); }
  object Make() => new Outside { Total = 2 };
}
`;
  expect(await edgesIn({ "A.cs": source }, "calls|references")).toEqual(["A.cs::Job.Run calls A.cs::Job.Run"]);
});

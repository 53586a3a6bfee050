import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("calls follow packages, renamed imports, traits and an object's apply", async () => {
  const files = {
    "a.scala": `package shop
trait Priced { def price(count: Int): Int }
object Tax {
  def apply(rate: Int) = rate
  def round(n: Int) = n
}
`,
    "b.scala": `package app
import shop.{Priced, Tax => Vat}
class Box(inner: Priced) extends Priced {
  def price(count: Int) = Vat.round(inner.price(count))
  def taxed(price: Int => Int) = Vat(price(1))
}
`,
  };
  expect(await edgesIn(files, "calls|implements|overrides")).toEqual([
    "b.scala::Box implements a.scala::Priced",
    "b.scala::Box.price calls a.scala::Priced.price",
    "b.scala::Box.price calls a.scala::Tax.round",
    "b.scala::Box.price overrides a.scala::Priced.price",
    "b.scala::Box.taxed calls a.scala::Tax.apply",
  ]);
});

import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("calls follow properties, optionals, initializers and extensions in other files", async () => {
  const files = {
    "Shapes.swift": `protocol Shape { func area() -> Double }
struct Circle: Shape {
  init(radius: Double) {}
  func area() -> Double { 1 }
}
`,
    "Canvas.swift": `extension Circle { var twice: Double { area() * 2 } }
class Canvas {
  var shapes: [Shape] = []
  var selected: Circle?
  func total() { for shape in shapes { shape.area() } }
  func grow() {
    guard let circle = selected else { return }
    print(circle.twice, Circle(radius: 2))
  }
}
`,
  };
  expect(await edgesIn(files, "calls|instantiates|implements|overrides")).toEqual([
    "Canvas.swift::Canvas.grow calls Shapes.swift::Circle.init",
    "Canvas.swift::Canvas.grow instantiates Shapes.swift::Circle",
    "Canvas.swift::Canvas.total calls Shapes.swift::Shape.area",
    "Canvas.swift::Circle.twice calls Shapes.swift::Circle.area",
    "Shapes.swift::Circle implements Shapes.swift::Shape",
    "Shapes.swift::Circle.area overrides Shapes.swift::Shape.area",
  ]);
  expect(await edgesIn(files, "references")).toContain(
    "Canvas.swift::Canvas.grow references Canvas.swift::Circle.twice",
  );
});

import { expect, test } from "vitest";
import { parseSymbols } from "../../src/graph/parse.js";
import { edgesIn } from "./support.js";

test("methods are found in and out of their class, through namespaces, bases and pointers", async () => {
  const files = {
    "shape.h": `namespace geo {
class Shape { public: virtual int area() const = 0; void move(int x, int y = 0); };
class GEO_API Square : public Shape { public: Square(int side); int area() const override; Shape *next; };
int count();
void move(int x);
}
`,
    "shape.cpp": `#include "shape.h"
namespace geo {
void Shape::move(int x, int y) { area(); }
Square::Square(int side) { move(1); }
void move(int x) {}
}
int geo::Square::area() const { return next->area(); }
int geo::count() { return 0; }
`,
    "main.cpp": `#include "shape.h"
using namespace geo;
int stack() { Square s(2); return s.area(); }
int heap() { auto s = std::make_unique<geo::Square>(2); s->move(1); return count(); }
int outside(std::string s) { std::move(s); return s.area(); }
TEST(Shapes, Move) { move(1); }
`,
  };
  expect(await edgesIn(files, "calls|instantiates|extends|overrides")).toEqual([
    "main.cpp::Shapes.Move calls shape.cpp::move",
    "main.cpp::heap calls shape.cpp::Shape.move",
    "main.cpp::heap calls shape.cpp::Square.Square",
    "main.cpp::heap calls shape.cpp::geo.count",
    "main.cpp::heap instantiates shape.h::Square",
    "main.cpp::stack calls shape.cpp::Square.Square",
    "main.cpp::stack calls shape.cpp::geo.Square.area",
    "main.cpp::stack instantiates shape.h::Square",
    "shape.cpp::Shape.move calls shape.h::Shape.area",
    "shape.cpp::Square.Square calls shape.cpp::Shape.move",
    "shape.cpp::geo.Square.area calls shape.h::Shape.area",
    "shape.cpp::geo.Square.area overrides shape.h::Shape.area",
    "shape.h::Square extends shape.h::Shape",
  ]);
});

test.each([
  "class DLLEXPORT Widget",
  "class\n  API(ui) Q_DECL_DEPRECATED\n  Widget final",
  "struct UI_API Widget : public Base",
  "struct DLLEXPORT Widget",
  "class ui_export Widget",
  "template <class T> class DLLEXPORT Widget",
])("%j is a class, with its methods", async (head) => {
  const symbols = await parseSymbols("widget.h", `${head} {\n  int size;\n  void draw() {}\n};\n`);
  expect(symbols.slice(1).map(({ kind, name }) => `${kind} ${name}`)).toEqual(["class Widget", "method Widget.draw"]);
});

test("a type in capitals is not taken for a macro", async () => {
  const symbols = await parseSymbols("a.cpp", "struct STATS total { 0 };\nstruct STATS last;\nclass URL final {};\n");
  expect(symbols.slice(1).map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "constant total",
    "constant last",
    "class URL",
  ]);
});

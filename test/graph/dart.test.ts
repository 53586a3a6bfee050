import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("calls follow package imports, exports, prefixes, fields, futures and named constructors", async () => {
  const files = {
    "pubspec.yaml": "name: shop\n",
    "lib/shop.dart": "export 'src/cart.dart';\n",
    "lib/src/cart.dart": `class Cart {
  Cart.empty();
  int total() => 0;
}
Future<Cart> load() async => Cart.empty();
void log() {}
`,
    "bin/main.dart": `import 'package:shop/shop.dart';
import '../lib/src/cart.dart' as cart;
class Gift extends Cart {
  final Cart? other;
  int total() => other!.total();
}
void main(Function log) async {
  final saved = await cart.load();
  saved.total();
  log(Gift());
}
`,
  };
  expect(await edgesIn(files, "calls|instantiates|extends|overrides")).toEqual([
    "bin/main.dart::Gift extends lib/src/cart.dart::Cart",
    "bin/main.dart::Gift.total calls lib/src/cart.dart::Cart.total",
    "bin/main.dart::Gift.total overrides lib/src/cart.dart::Cart.total",
    "bin/main.dart::main calls lib/src/cart.dart::Cart.total",
    "bin/main.dart::main calls lib/src/cart.dart::load",
    "bin/main.dart::main instantiates bin/main.dart::Gift",
    "lib/src/cart.dart::load calls lib/src/cart.dart::Cart.empty",
  ]);
});

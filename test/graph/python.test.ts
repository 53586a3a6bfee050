import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("calls follow aliases, relative imports, re-exports and star imports in a src layout", async () => {
  const edges = await edgesIn({
    "src/shop/__init__.py": "from .cart import *\nfrom . import tax\n",
    "src/shop/cart.py": "from .tax import rate as r\ndef total(): r()\n",
    "src/shop/tax.py": "def rate(): pass\n",
    "app.py": `
import shop.tax
from shop import total
def a(): total()
def b(): shop.tax.rate()
def c():
    from shop import cart as basket
    basket.total()
`,
  });
  expect(edges).toEqual([
    "app.py::a calls src/shop/cart.py::total",
    "app.py::b calls src/shop/tax.py::rate",
    "app.py::c calls src/shop/cart.py::total",
    "src/shop/cart.py::total calls src/shop/tax.py::rate",
  ]);
});

test("self and super follow the method resolution order", async () => {
  const source = `
class Base:
    def __init__(self): pass
    def save(self): pass
class Left(Base): pass
class Right(Base):
    def save(self): super().save()
class Both(Left, Right):
    def run(self): self.save()
    @classmethod
    def make(cls): return cls()
`;
  expect(await edgesIn({ "m.py": source }, "calls|extends|overrides|instantiates")).toEqual([
    "m.py::Both extends m.py::Left",
    "m.py::Both extends m.py::Right",
    "m.py::Both.make calls m.py::Base.__init__",
    "m.py::Both.make instantiates m.py::Both",
    "m.py::Both.run calls m.py::Right.save",
    "m.py::Left extends m.py::Base",
    "m.py::Right extends m.py::Base",
    "m.py::Right.save calls m.py::Base.save",
    "m.py::Right.save overrides m.py::Base.save",
  ]);
});

test.each([
  "def f(db: Db): db.get()",
  "def f(db: 'Optional[Db]' = None): db.get()",
  "def f(dbs: list[Db]): [db.get() for db in dbs]",
  "def f():\n    db = Db()\n    db = db.chain()\n    db.get()",
  "def f():\n    with Db() as db: db.get()",
  "def f(): shared.get()",
  "def f(): connect().get()",
  "def f(): Holder().db.get()",
  "def f(h: Holder): h.lazy.get()",
])("the receiver's type is known in %j", async (use) => {
  const library = `
class Db:
    def get(self): pass
    def chain(self): return self
class Other:
    def get(self): pass
class Holder:
    def __init__(self): self.db = Db()
    @property
    def lazy(self) -> Db: pass
def connect(): return Db()
shared = Db()
`;
  const edges = await edgesIn({ "lib.py": library, "use.py": `from lib import *\n${use}\n` });
  expect(edges.filter((edge) => edge.endsWith(".get"))).toEqual(["use.py::f calls lib.py::Db.get"]);
});

test("local names, other classes' methods and outside modules are not mistaken for the tree's symbols", async () => {
  const source = `
import json
def load(): pass
class Store:
    def loads(self): pass
    def get(self): loads()
def a(load): load()
def b(): json.loads("")
def c(options): options.get("x")
def d(items):
    for load, _ in items: load()
`;
  expect(await edgesIn({ "m.py": source }, "calls|references")).toEqual([]);
});

test("a rare method name on an unknown receiver is a guess, and a common one is left out", async () => {
  const classes = ["A", "B", "C", "D"].map((name) => `class ${name}:\n    def save(self): pass\n`).join("");
  const source = `${classes}    def refund(self): pass\ndef f(x):\n    x.save()\n    x.refund()\n`;
  expect(await edgesIn({ "m.py": source })).toEqual(["m.py::f calls? m.py::D.refund"]);
});

test("imports, references and tests are edges too", async () => {
  const files = {
    "m.py": "LIMIT = 1\ndef key(x): pass\ndef f(xs): return sorted(xs, key=key)[:LIMIT]\n",
    "test_m.py": "import m\ndef test_f(): m.f([])\n",
  };
  expect(await edgesIn(files, "imports|references|tests")).toEqual([
    "m.py::f references m.py::LIMIT",
    "m.py::f references m.py::key",
    "test_m.py imports m.py",
    "test_m.py::test_f tests m.py::f",
  ]);
});

test("circular imports and circular inheritance end", async () => {
  const files = {
    "a.py": "from b import *\nclass A(B):\n    def f(self): self.g(); missing()\n",
    "b.py": "from a import *\nclass B(A):\n    def g(self): pass\n",
  };
  expect(await edgesIn(files)).toEqual(["a.py::A.f calls b.py::B.g"]);
});

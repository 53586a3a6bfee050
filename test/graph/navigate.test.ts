import { expect, test } from "vitest";
import { calleesOf, callersOf } from "../../src/graph/calls.js";
import { impactOf } from "../../src/graph/impact.js";
import { findSymbols, requireSymbol } from "../../src/graph/lookup.js";
import { pathBetween } from "../../src/graph/path.js";
import { indexed } from "./support.js";

const ZOO = {
  "zoo.py": `def growl(): pass
class Animal:
    def speak(self): pass
    def greet(self): self.speak()
class Dog(Animal):
    def speak(self): growl()
class Cat(Animal):
    def speak(self): super().speak()
class Gate:
    def unlock(self): self.unlock()
def detour(): Gate().unlock()
def enter(thing):
    thing.unlock()
    detour()
def schedule(): return map(growl, [])
`,
  "test_zoo.py": "from zoo import Dog\ndef test_dog(): Dog().speak()\n",
};

const SERVICES = {
  "web/cart.js": 'export function load() { return fetch("/api/cart"); }\nexport function show() { load(); }\n',
  "api/app.py": `from flask import Flask
app = Flask(__name__)
def price(): pass
@app.get("/api/cart")
def cart(): return price()
`,
};

async function navigate(files) {
  const { graph } = await indexed(files);
  const at = (name) => requireSymbol(graph, name);
  const told = (symbols) => symbols?.map(({ edge, guessed, name }) => `${edge}${guessed ? "?" : ""} ${name}`);
  return {
    callers: (name) => told(callersOf(graph, at(name))),
    callees: (name) => told(calleesOf(graph, at(name))),
    path: (from, to) => told(pathBetween(graph, at(from), at(to))),
    impact: (name) => told(impactOf(graph, at(name)).affected),
  };
}

test("a class is called by what instantiates it, and calls what its members call outside it", async () => {
  const { callers, callees } = await navigate(ZOO);
  expect(callers("Gate")).toEqual(["instantiates detour"]);
  expect(callees("Dog")).toEqual(["calls growl"]);
  expect(callees("Gate")).toEqual([]);
});

test("callers include a recursive call, and guesses come last", async () => {
  const { callers } = await navigate(ZOO);
  expect(callers("unlock")).toEqual(["calls Gate.unlock", "calls detour", "calls? enter"]);
});

test.each([
  ["takes a longer way rather than a guess", "enter", "unlock", ["calls detour", "calls Gate.unlock"]],
  ["follows overriding", "greet", "growl", ["calls Animal.speak", "overrides Dog.speak", "calls growl"]],
  ["follows a function that is handed on", "schedule", "growl", ["references growl"]],
  ["starts from any member of a class", "Dog", "growl", ["contains Dog.speak", "calls growl"]],
  ["joins files by an import", "test_zoo.py", "zoo.py", ["imports zoo.py"]],
  ["from a symbol to itself has no steps", "growl", "growl", []],
  ["does not run backwards", "growl", "greet", undefined],
])("a path %s", async (_, from, to, steps) => {
  expect((await navigate(ZOO)).path(from, to)).toEqual(steps);
});

test("a change reaches callers of the overridden method as a guess, but no sibling that calls super", async () => {
  const { impact } = await navigate(ZOO);
  expect(impact("growl")).toEqual(["calls Dog.speak", "references schedule", "calls test_dog", "calls? Animal.greet"]);
});

test("a change to a method reaches its overriders", async () => {
  expect((await navigate(ZOO)).impact("Animal.speak")).toContain("overrides Dog.speak");
});

test("an HTTP link counts as a call, and paths and impact cross it", async () => {
  const { callers, callees, path, impact } = await navigate(SERVICES);
  expect(callers("app.py::cart")).toEqual(["http load"]);
  expect(callees("load")).toEqual(["http cart"]);
  expect(path("show", "price")).toEqual(["calls load", "http cart", "calls price"]);
  expect(impact("price")).toEqual(["calls cart", "http load", "calls show"]);
});

test("a function is not ambiguous with a test that has its name for a title", async () => {
  const { graph } = await indexed({
    "slug.js": "export function slug() {}\n",
    "slug.test.js": 'test("slug", () => {});\n',
  });
  expect(findSymbols(graph, "slug").map(({ path }) => path)).toEqual(["slug.js"]);
  expect(findSymbols(graph, "slug.test.js::slug")).toHaveLength(1);
});

import { expect, test } from "vitest";
import { requireSymbol } from "../../src/graph/lookup.js";
import { pathBetween } from "../../src/graph/path.js";
import { allSymbols, edgeLines, indexed } from "./support.js";

const client = `export function show(id) { return fetch("/users/" + id); }
export function add() { return fetch("/users", { method: "POST" }); }
`;

const servers = {
  "express.js": `const app = require("express")();
function load() {}
function save() {}
app.get("/users/:id", (req, res) => res.json(load()));
app.post("/users", auth, wrap(async (req, res) => {
  save();
}));
`,
  "chained.js": `const app = require("express")();
function load() {}
function save() {}
app
  .get("/users/:id", () => load())
  .route("/users")
  .post(function () { save(); });
`,
  "fastify.ts": `import Fastify from "fastify";
const f = Fastify();
function load() {}
function save() {}
f.get<{ Params: Id }>("/users/:id", { handler: async () => load() });
f.route({
  method: "POST",
  url: "/users",
  async handler(load) { load(); save(); },
});
`,
  "gin.go": `package main
import "github.com/gin-gonic/gin"
func load() {}
func save() {}
func main() {
	r := gin.Default()
	r.GET("/users/:id", func(c *gin.Context) { load() })
	r.Handle("POST", "/users", func(c *gin.Context) { save() })
}
`,
  "mux.go": `package main
import "net/http"
func load() {}
func save() {}
func main() {
	http.HandleFunc("GET /users/{id}", func(w http.ResponseWriter, r *http.Request) { load() })
	http.Handle("POST /users", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		save()
	}))
}
`,
  "Program.cs": `var app = builder.Build();
app.MapGet("/users/{id}", (int id) => Db.load()).WithName("user");
app.MapPost("/users", async (User user) => {
  Db.save();
});
static class Db {
  public static void load() {}
  public static void save() {}
}
`,
};

test.each(Object.entries(servers))("a request reaches only what its own route calls in %s", async (path, server) => {
  const { graph } = await indexed({ "web/client.js": client, [`api/${path}`]: server });
  const between = (from, to) =>
    pathBetween(graph, requireSymbol(graph, from), requireSymbol(graph, to))?.map(({ name }) =>
      name.replace(/^\w+\./, "").replace("{id}", ":id"),
    );
  expect(between("show", "load")).toEqual(["GET /users/:id", "load"]);
  expect(between("add", "save")).toEqual(["POST /users", "save"]);
  expect(between("POST /users", "save")).toEqual(["save"]);
  expect(between("show", "save")).toBeUndefined();
  expect(between("add", "load")).toBeUndefined();
});

test("a route is named as it is written, and holds its middleware", async () => {
  const { graph } = await indexed({
    "app.js": `function guard() {}
function routes(r) {
  r.all("/robots.txt", () => guard(), (req) => {});
  r.put(PATHS.user, (req, res) => {});
}
`,
  });
  expect(edgeLines(graph)).toContain("app.js::routes.ANY /robots.txt calls app.js::guard");
  expect(requireSymbol(graph, "ANY /robots.txt").startLine).toBe(3);
  expect(requireSymbol(graph, "app.js::PUT PATHS.user").signature).toBe("r.put(PATHS.user, (req, res))");
});

test("a lookup with a fallback or a request with a callback is no route", async () => {
  const { graph } = await indexed({
    "a.js": `map.get("/x");
app.get("key", fallback);
app.get("key", () => 1);
cache.get("/x", () => 1);
$.get("/x", function (data) {});
request.get("/x", (error, response) => {});
app.get("/named", handler);
`,
    "a.go": 'package a\nvar _ = cache.Get("/x", func() int { return 1 })\n',
    "A.cs": 'cache.Get("/x", () => 1);\n',
  });
  expect(allSymbols(graph).filter(({ kind }) => kind !== "module")).toEqual([]);
});

import { expect, test } from "vitest";
import { symbolLabel } from "../../src/graph/symbol.js";
import { edgeLines, indexed } from "./support.js";

/** Every link as `SOURCE METHOD ROUTE TARGET` by the symbols' names, with `?` after the method of a guessed one. */
async function linksIn(files: Record<string, string>, label = ({ name }) => name) {
  const { graph } = await indexed(files);
  const named = (id) => label(graph.symbol(id));
  return graph
    .httpLinks()
    .map(
      ({ source, target, method, route, guessed }) =>
        `${named(source)} ${method}${guessed ? "?" : ""} ${route} ${named(target)}`,
    )
    .sort();
}

const lines = (...all: string[]) => `${all.join("\n")}\n`;
/** A script with a function `cN` for each statement. `#{` stands for the start of a substitution. */
const script = (head: string, ...calls: string[]) =>
  lines(head, ...calls.map((call, at) => `export async function c${at}(id) { ${call}; }`)).replaceAll("#{", "${");
const python = (head: string, ...calls: string[]) =>
  lines(head, ...calls.map((call, at) => `def c${at}(id):\n    ${call}`));
const fetches = (...requests: string[]) =>
  script("", ...requests.map((each) => each.replace(/(\w+) (.*)/, 'fetch("$2", { method: "$1" })')));

const flaskService = (port: number) =>
  lines(
    "from flask import Flask",
    "app = Flask(__name__)",
    '@app.get("/health")',
    "def health(): ...",
    `app.run(port=${port})`,
  );

test("fetch and axios reach Express handlers through nested routers and constants in other files", async () => {
  const links = await linksIn({
    "api/app.js": lines(
      'const express = require("express");',
      "const app = express();",
      'app.use("/api", auth, require("./v1"));',
    ),
    "api/v1.js": lines(
      'const v1 = require("express").Router();',
      'v1.use("/users", require("./users"));',
      "module.exports = v1;",
    ),
    "api/users.js": lines(
      'const { Router } = require("express");',
      'const handlers = require("./handlers");',
      "const router = Router();",
      'router.get("/:id", handlers.show);',
      'router.get("/me", wrap(handlers.me));',
      'router.route("/").get(handlers.list).post(handlers.create);',
      "module.exports = router;",
    ),
    "api/handlers.js": lines(...["show", "me", "list", "create"].map((name) => `exports.${name} = (req, res) => {};`)),
    "web/urls.ts": lines(
      'export const BASE = process.env.API_URL ?? "http://localhost:3000";',
      'export const PATHS = { me: "/api/users/me" };',
    ),
    "web/api.ts": script(
      'import axios from "axios";\nimport { BASE } from "./urls";\nexport default axios.create({ baseURL: `#{BASE}/api` });',
    ),
    "web/calls.ts": script(
      'import axios from "axios";\nimport api from "./api";\nimport { BASE, PATHS } from "./urls";\nconst at = (path) => BASE + path;',
      "await fetch(`#{BASE}/api/users/#{id}?full=1`)",
      "fetch(PATHS.me)",
      'await api.post<User>("users", {})',
      'axios({ url: "/api/users" })',
      'fetch(at("/api/users/" + id))',
      'fetch("/api/users/7", { method: "DELETE" })',
      'fetch("https://api.github.com/api/users/me")',
      'new Map().get("/api/users"); cache.get("/api/users"); /* fetch("/api/users") */',
      "fetch(`#{process.env.API}/users/me`)",
    ),
  });
  expect(links).toEqual([
    "c0 GET /api/users/:id show",
    "c1 GET /api/users/me me",
    "c2 POST /api/users/ create",
    "c3 GET /api/users/ list",
    "c4 GET /api/users/:id show",
    "c8 GET? /api/users/me me",
  ]);
});

test("a link is an edge, and leads through a handler written in line to what that calls", async () => {
  const { graph } = await indexed({
    "app.js": lines(
      'import express from "express";',
      "export const app = express();",
      "function load() {",
      "}",
      'app.get("/x", (req, res) => {',
      "  load();",
      "});",
    ),
    "app.test.js": lines(
      'import request from "supertest";',
      'import { app } from "./app.js";',
      'test("x", () => request(app).get("/x"));',
    ),
  });
  const handler = symbolLabel(graph.symbol(graph.httpLinks()[0].target));
  expect(edgeLines(graph)).toEqual(
    expect.arrayContaining([`app.test.js::x http ${handler}`, `${handler} calls app.js::load`]),
  );
});

test("Fastify plugins, NestJS controllers and Next.js files are routes", async () => {
  const links = await linksIn({
    "fast/server.ts": lines(
      'import Fastify from "fastify";',
      'import books from "./books";',
      "const app = Fastify();",
      'app.register(books, { prefix: "/books" });',
    ),
    "fast/books.ts": lines(
      "function book() {}",
      "function shelve() {}",
      "export default async function books(f) {",
      '  f.get("/:id", { schema }, book);',
      '  f.route({ method: "PUT", url: "/:id", handler: shelve });',
      "}",
    ),
    "nest/src/main.ts": lines('import { NestFactory } from "@nestjs/core";', 'app.setGlobalPrefix("v2");'),
    "nest/src/cats.ts": lines(
      'import { Controller, Get, Post } from "@nestjs/common";',
      '@Controller("cats")',
      "export class Cats {",
      '  @Get(":id")',
      "  @Header()",
      "  one() {}",
      "  @Post()",
      "  add() {}",
      "}",
    ),
    "site/app/(shop)/api/carts/[id]/route.ts": lines(
      "export async function GET() {}",
      "export const DELETE = async () => {};",
    ),
    "site/pages/api/docs/[...slug].ts": "export default function docs() {}\n",
    "calls.js": fetches(
      "GET /books/1",
      "PUT /books/1",
      "GET /v2/cats/1",
      "POST /v2/cats",
      "DELETE /api/carts/1",
      "POST /api/docs/a/b",
    ),
  });
  expect(links).toEqual([
    "c0 GET /books/:id book",
    "c1 PUT /books/:id shelve",
    "c2 GET /v2/cats/:id Cats.one",
    "c3 POST /v2/cats Cats.add",
    "c4 DELETE /api/carts/[id] DELETE",
    "c5 POST /api/docs/[...slug] docs",
  ]);
});

test("requests and httpx reach Flask blueprints and FastAPI routers", async () => {
  const links = await linksIn({
    "shop/__init__.py": lines(
      "from flask import Flask",
      "def create_app():",
      "    app = Flask(__name__)",
      "    from .views import bp",
      '    app.register_blueprint(bp, url_prefix="/shop")',
      "    return app",
    ),
    "shop/views.py": lines(
      "from flask import Blueprint",
      'bp = Blueprint("b", __name__, url_prefix="/old")',
      '@bp.route("/items/<int:id>", methods=["GET", "PUT"])',
      "def item(id): ...",
    ),
    "pay/config.py": lines("class Settings:", '    PREFIX: str = "/v1"', "settings = Settings()"),
    "pay/main.py": lines(
      "from fastapi import FastAPI",
      "import bills",
      "from config import settings",
      "app = FastAPI()",
      "app.include_router(bills.router, prefix=settings.PREFIX)",
    ),
    "pay/bills.py": lines(
      "from fastapi import APIRouter",
      'router = APIRouter(prefix="/bills")',
      '@router.post("/{id}/pay")',
      "async def pay(id): ...",
    ),
    "urls.py": lines("import os", 'BASE = os.environ["BACKEND"]'),
    "calls.py": python(
      'import httpx, requests\nfrom urls import BASE\nclient = httpx.Client(base_url=BASE + "/v1")',
      'requests.get(f"{BASE}/shop/items/{id}")',
      'with requests.Session() as s: s.put("%s/shop/items/%d" % (BASE, id))',
      'client.post("/bills/{}/pay".format(id))',
      'requests.request("POST", url=BASE + "/v1/bills/" + str(id) + "/pay")',
      'requests.get(BASE + "/shop/items/new"); requests.delete(BASE + "/shop/items/1"); {}.get("/shop/items/1")',
    ),
  });
  expect(links).toEqual([
    "c0 GET /shop/items/<int:id> item",
    "c1 PUT /shop/items/<int:id> item",
    "c2 POST /v1/bills/{id}/pay pay",
    "c3 POST /v1/bills/{id}/pay pay",
  ]);
});

test("Django's test client reaches views through include, re_path and classes", async () => {
  const links = await linksIn({
    "site/urls.py": lines(
      "from django.urls import include, path",
      'urlpatterns = [path("blog/", include("blog.urls"))]',
    ),
    "blog/__init__.py": "",
    "blog/urls.py": lines(
      "from django.urls import include, path, re_path",
      "from . import views",
      'urlpatterns = [re_path(r"^(?P<year>[0-9]{4})/$", login_required(views.year))]',
      'urlpatterns += [path("posts/", include([path("<slug:s>/", views.Post.as_view()), path("", views.Posts.as_view())]))]',
    ),
    "blog/views.py": lines(
      "def year(request): ...",
      "class Post(View):",
      "    def get(self): ...",
      "    def delete(self): ...",
      "class Posts(ListView): ...",
    ),
    "blog/tests.py": lines(
      "class T(TestCase):",
      "    def test_idle(self):\n        pass",
      ...['get("/blog/2024/")', 'delete("/blog/posts/a/")', 'get("/blog/posts/")', 'put("/blog/posts/a/")'].map(
        (call, at) => `    def test_${at}(self):\n        self.client.${call}`,
      ),
    ),
  });
  expect(links).toEqual([
    "T.test_0 GET /blog/<int:year>/ year",
    "T.test_1 DELETE /blog/posts/<slug:s>/ Post.delete",
    "T.test_2 GET /blog/posts/ Posts",
  ]);
});

test("services that share a path are told apart by host, port or a constant's name, or not linked", async () => {
  const links = await linksIn(
    {
      "services/users/app.py": flaskService(5001),
      "services/orders/app.py": flaskService(5002),
      "services/orders/test_app.py": 'def test_up(client):\n    client.get("/health")\n',
      "calls.js": script(
        "",
        'fetch("http://users-service/health")',
        'fetch("http://localhost:5002/health")',
        "fetch(`#{process.env.ORDERS_URL}/health`)",
        'fetch("/health"); fetch(`#{process.env.API_URL}/health`); fetch("http://billing/health")',
      ),
    },
    symbolLabel,
  );
  expect(links).toEqual([
    "calls.js::c0 GET /health services/users/app.py::health",
    "calls.js::c1 GET /health services/orders/app.py::health",
    "calls.js::c2 GET /health services/orders/app.py::health",
    "services/orders/test_app.py::test_up GET /health services/orders/app.py::health",
  ]);
});

test("constants and routers that are defined by each other end in no link", async () => {
  const cyclic = (own, other) =>
    script(
      `import { Router } from "express";\nimport { U${other}, r${other} } from "./${other}";\nexport const U${own} = U${other} + U${other};\nexport const r${own} = Router();\nr${own}.use("/x", r${other});\nr${own}.get("/y", c0);`,
      `fetch(U${own})`,
    );
  expect(await linksIn({ "a.js": cyclic("a", "b"), "b.js": cyclic("b", "a") })).toEqual([]);
});

test("Go's client reaches net/http patterns and Gin groups", async () => {
  const links = await linksIn({
    "go.mod": "module example.com/m\n",
    "notes/main.go": lines(
      'package main\nimport "net/http"\ntype Server struct{}',
      "func (s *Server) note(w http.ResponseWriter, r *http.Request) {}",
      "func files(w http.ResponseWriter, r *http.Request) {}",
      "func main() {\n\ts := &Server{}\n\tmux := http.NewServeMux()",
      '\tmux.HandleFunc("GET /notes/{id}", s.note)\n\tmux.Handle("/files/", http.HandlerFunc(files))\n}',
    ),
    "shop/main.go": lines(
      'package main\nimport (\n"github.com/gin-gonic/gin"\n"example.com/m/shop/items"\n)',
      'func main() {\n\tr := gin.Default()\n\tv1 := r.Group("/v1")\n\titems.Register(v1.Group("/items"))\n}',
    ),
    "shop/items/items.go": lines(
      'package items\nimport "github.com/gin-gonic/gin"',
      "func remove(c *gin.Context) {}",
      'func Register(g *gin.RouterGroup) {\n\tg.DELETE("/:id", remove)\n}',
    ),
    "cli/base.go": lines(
      'package cli\nimport "net/http"',
      'const base = "http://localhost:8080"',
      "type API struct {\n\tclient *http.Client\n\troot string\n}",
    ),
    "cli/calls.go": lines(
      'package cli\nimport (\n"fmt"\n"net/http"\n)',
      'func c0(id int) { http.Get(fmt.Sprintf("%s/notes/%d", base, id)) }',
      'func c1(id string) { http.NewRequestWithContext(ctx, http.MethodDelete, base+"/v1/items/"+id, nil) }',
      'func (a *API) c2() { a.client.Post(a.root+"/files/a/b", "", nil) }',
    ),
  });
  expect(links).toEqual([
    "API.c2 POST /files/* files",
    "c0 GET /notes/{id} Server.note",
    "c1 DELETE /v1/items/:id remove",
  ]);
});

test("Java's clients reach Spring controllers", async () => {
  const links = await linksIn({
    "pets/src/main/resources/application.properties": "server.servlet.context-path=/zoo\n",
    "pets/src/main/java/p/Paths.java":
      'package p;\npublic class Paths {\n  public static final String PETS = "/pets";\n}\n',
    "pets/src/main/java/p/Pets.java": lines(
      "package p;\n@RestController\n@RequestMapping(Paths.PETS)\npublic class Pets {",
      '  @GetMapping("/{id}")\n  Pet one(long id) {}',
      "  @PostMapping\n  Pet add() {}",
      '  @RequestMapping(value = {"/{id}"}, method = RequestMethod.DELETE)\n  void drop() {}\n}',
    ),
    "cli/C.java": lines(
      'class C {\n  static final String BASE = "http://localhost:8080/zoo";\n  RestTemplate rest;',
      '  void c0(long id) { HttpRequest.newBuilder(URI.create(BASE + "/pets/" + id)).build(); }',
      '  void c1() { HttpRequest.newBuilder().uri(URI.create(String.format("%s/pets", BASE))).POST(body).build(); }',
      '  void c2() { rest.delete(BASE + "/pets/{id}", 1); }\n}',
    ),
  });
  expect(links).toEqual([
    "C.c0 GET /zoo/pets/{id} Pets.one",
    "C.c1 POST /zoo/pets Pets.add",
    "C.c2 DELETE /zoo/pets/{id} Pets.drop",
  ]);
});

test("C#'s HttpClient reaches ASP.NET controllers and minimal APIs", async () => {
  const links = await linksIn({
    "Api/Program.cs": lines(
      "var app = builder.Build();",
      'var todos = app.MapGroup("/todos").WithTags("t");',
      'todos.MapPost("/", Todos.Add);',
      'app.MapGroup("/v2").MapTodos();',
    ),
    "Api/Todos.cs": lines(
      "static class Todos {",
      "  public static void Add() {}",
      "  static void Clear() {}",
      "  public static void MapTodos(this RouteGroupBuilder group) {",
      '    group.MapDelete("/todos", Clear);',
      "  }",
      "}",
    ),
    "Api/Controllers/Users.cs": lines(
      '[ApiController]\n[Route("api/[controller]")]\npublic class UsersController {',
      '  [HttpGet("{id:int}")]\n  public User One(int id) {}',
      '  [HttpPut, Route("~/me")]\n  public void Me() {}\n}',
    ),
    "Cli/C.cs": lines(
      'class C {\n  private readonly HttpClient http;\n  HttpClient api = new() { BaseAddress = new Uri("http://localhost/api/") };',
      "  C(HttpClient client) { http = client; }",
      '  async Task c0(int id) { await api.GetFromJsonAsync<User>($"users/{id}"); }',
      '  async Task c1() { await http.PostAsJsonAsync("/todos", 1); await cache.GetAsync("/api/users/1"); }',
      '  void c2() { var message = new HttpRequestMessage(HttpMethod.Put, "me"); }',
      '  void c3() { http.DeleteAsync("v2/todos"); }\n}',
    ),
  });
  expect(links).toEqual([
    "C.c0 GET /api/Users/{id:int} UsersController.One",
    "C.c1 POST /todos/ Todos.Add",
    "C.c2 PUT /me UsersController.Me",
    "C.c3 DELETE /v2/todos Todos.Clear",
  ]);
});

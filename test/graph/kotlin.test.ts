import { expect, test } from "vitest";
import { parseSymbols, syntaxErrors } from "../../src/graph/parse.js";
import { edgesIn } from "./support.js";

test("calls follow imports, declared and inferred types, companions, overloads and Java's classes", async () => {
  const files = {
    "Clock.java": "package time;\npublic class Clock { public long now() { return 0; } }\n",
    "Repo.kt": `package data
interface Repo {
  fun find(id: Int, fresh: Boolean = false): User?
}
class User(val name: String) {
  constructor(first: String, last: String) : this(first)
  fun greet() {}
  companion object {
    fun guest() = User("guest")
  }
}
fun log(text: String) {}
`,
    "Main.kt": `package app
import data.*
import data.log as note
import time.Clock
class Cache(private val clock: Clock, val users: List<User>) : Repo {
  override fun find(id: Int, fresh: Boolean): User? {
    note("at \${clock.now()}")
    return User("a", "b")
  }
  fun all() = users.forEach { it.greet() }
  fun one() = find(1)?.greet()
}
fun main(log: () -> Unit) {
  log()
  val user = User.guest()
  user.greet()
}
`,
  };
  expect(await edgesIn(files, "calls|instantiates|implements|overrides")).toEqual([
    "Main.kt::Cache implements Repo.kt::Repo",
    "Main.kt::Cache.all calls Repo.kt::User.greet",
    "Main.kt::Cache.find calls Clock.java::Clock.now",
    "Main.kt::Cache.find calls Repo.kt::User.constructor",
    "Main.kt::Cache.find calls Repo.kt::log",
    "Main.kt::Cache.find instantiates Repo.kt::User",
    "Main.kt::Cache.find overrides Repo.kt::Repo.find",
    "Main.kt::Cache.one calls Main.kt::Cache.find",
    "Main.kt::Cache.one calls Repo.kt::User.greet",
    "Main.kt::main calls Repo.kt::User.greet",
    "Main.kt::main calls Repo.kt::User.guest",
    "Repo.kt::User.guest instantiates Repo.kt::User",
  ]);
});

test("an extension function is called where it is in scope, fits the receiver and is hidden by no member", async () => {
  const files = {
    "a.kt": `package a
class Page {
  fun title() {}
}
fun String.slug() = this
fun Page.render() = title()
fun Page.title() {}
`,
    "b.kt": `package b
import a.Page
import a.slug
import a.title
fun literal() = "A b".slug()
fun member(page: Page) = page.title()
fun misfit(page: Page) = page.slug()
fun unseen(page: Page) = page.render()
class Own {
  private fun Page.bold() {}
  fun use(page: Page) = page.bold()
}
`,
  };
  expect(await edgesIn(files)).toEqual([
    "a.kt::render calls a.kt::Page.title",
    "b.kt::Own.use calls b.kt::Own.bold",
    "b.kt::literal calls a.kt::slug",
    "b.kt::member calls a.kt::Page.title",
  ]);
});

test("what the grammar alone would misread gives its symbols and no error", async () => {
  const text = `fun interface Task { fun run() }
class Proxy(task: Task) : Task by task {
  fun \`stops early\`() {}
}
class Service
@Inject
internal constructor(val a: Int) {
  val b by lazy { a }
}

@Preview(name = "a")
@Composable
private fun Screen() {
  Text()
}
`;
  const symbols = (await parseSymbols("a.kt", text)).slice(1);
  expect(symbols.map(({ name, startLine, endLine }) => `${name} ${startLine}-${endLine}`)).toEqual([
    "Task 1-1",
    "Task.run 1-1",
    "Proxy 2-4",
    "Proxy.stops early 3-3",
    "Service 5-9",
    "Screen 11-15",
  ]);
  expect(await syntaxErrors("a.kt", text)).toEqual([]);
});

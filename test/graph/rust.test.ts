import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("paths follow the mod tree, re-exports, aliases and workspace crates", async () => {
  const files = {
    "Cargo.toml": '[workspace.dependencies]\nmy-core = { path = "core" }\n',
    "app/Cargo.toml": `[package]
name = "app"
[dependencies]
my-core = { workspace = true }
`,
    "app/src/main.rs": `use my_core::{spawn as go, task::{self}};
fn a() { go(); }
fn b() { task::stop(); }
fn c() { std::thread::spawn(); top(); }
`,
    "core/Cargo.toml": '[package]\nname = "my-core"\n',
    "core/src/lib.rs": `pub mod task;
pub use task::spawn;
fn top() {}
`,
    "core/src/task/mod.rs": `cfg_rt! {
    mod spawn;
    pub use spawn::spawn;
}
pub fn stop() { crate::top(); }
`,
    "core/src/task/spawn.rs": `pub fn spawn() { super::stop(); }
mod tests {
    use super::*;
    fn works() { assert_eq!(spawn(), ()); }
}
`,
  };
  expect(await edgesIn(files)).toEqual([
    "app/src/main.rs::a calls core/src/task/spawn.rs::spawn",
    "app/src/main.rs::b calls core/src/task/mod.rs::stop",
    "core/src/task/mod.rs::stop calls core/src/lib.rs::top",
    "core/src/task/spawn.rs::spawn calls core/src/task/mod.rs::stop",
    "core/src/task/spawn.rs::tests.works calls core/src/task/spawn.rs::spawn",
  ]);
});

test("methods are found through impl blocks, traits, fields, pointers and results", async () => {
  const files = {
    "src/lib.rs": `mod more;
pub struct Db;
pub struct App { db: Arc<Db> }
trait Job { fn run(&self); fn twice(&self) { self.run() } }
impl Job for App { fn run(&self) { self.db.query(); } }
impl App {
    fn new() -> Result<Self> { Ok(Self { db: todo!() }) }
    fn db(&self) {}
}
fn made() { let app = App::new()?; app.twice(); }
fn bounded<Db: Job>(job: Db) { job.run() }
fn matched(db: Option<Db>) { if let Some(made) = db { made.query() } }
fn outside(text: String) { text.query() }
`,
    "src/more.rs": "use crate::Db;\nimpl Db { pub fn query(&self) {} }\n",
  };
  expect(await edgesIn(files, "calls|instantiates|implements|overrides")).toEqual([
    "src/lib.rs::App implements src/lib.rs::Job",
    "src/lib.rs::App.new instantiates src/lib.rs::App",
    "src/lib.rs::App.run calls src/more.rs::Db.query",
    "src/lib.rs::App.run overrides src/lib.rs::Job.run",
    "src/lib.rs::Job.twice calls src/lib.rs::Job.run",
    "src/lib.rs::bounded calls src/lib.rs::Job.run",
    "src/lib.rs::made calls src/lib.rs::App.new",
    "src/lib.rs::made calls src/lib.rs::Job.twice",
    "src/lib.rs::matched calls src/more.rs::Db.query",
  ]);
});

import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("names follow namespaces and use, and members follow types, traits and parents", async () => {
  const files = {
    "lib.php": String.raw`<?php
namespace Shop\Lib;
interface Job { function run(); }
trait Logs { function log() {} }
class Db { function query() {} }
class Base { function log() {} function run() {} static function make(): static {} }
function tax() {}
`,
    "global.php": `<?php
function helper() {}
class Lost { static function find() {} }
`,
    "app.php": String.raw`<?php
namespace Shop\App;
use Shop\Lib\{Base, Db as Store};
use Shop\Lib;
use function Shop\Lib\tax;
class Cart extends Base implements Lib\Job {
  use \Shop\Lib\Logs;
  function __construct(private ?Store $db) {}
  function run() { parent::run(); $this->log(); $this->db?->query(); }
}
function main() { $cart = new Cart(null); $cart->run(); tax(); helper(); Lost::find(); query(); }
function fluent() { Cart::make()->run(); }
`,
  };
  expect(await edgesIn(files, "calls|instantiates|extends|implements|overrides|imports")).toEqual([
    "app.php imports lib.php",
    "app.php imports lib.php::Base",
    "app.php imports lib.php::Db",
    "app.php imports lib.php::tax",
    "app.php::Cart extends lib.php::Base",
    "app.php::Cart implements lib.php::Job",
    "app.php::Cart implements lib.php::Logs",
    "app.php::Cart.run calls lib.php::Base.run",
    "app.php::Cart.run calls lib.php::Db.query",
    "app.php::Cart.run calls lib.php::Logs.log",
    "app.php::Cart.run overrides lib.php::Base.run",
    "app.php::fluent calls app.php::Cart.run",
    "app.php::fluent calls lib.php::Base.make",
    "app.php::main calls app.php::Cart.__construct",
    "app.php::main calls app.php::Cart.run",
    "app.php::main calls global.php::helper",
    "app.php::main calls lib.php::tax",
    "app.php::main instantiates app.php::Cart",
  ]);
});

test("types in doc comments are followed, also to the elements of an array", async () => {
  const source = `<?php
class Job { function run() {} }
class Other { function run() {} }
class Queue {
  /** @var Job[] */
  private $jobs = [];
  /** @return Job|null */
  function next() {}
  function looped() { foreach ($this->jobs as $key => $job) { $job->run(); } }
  function returned() { $this->next()->run(); }
  /**
   * @param Other $other
   * @param array<string, Job> $jobs
   */
  function given($other, array $jobs) { $jobs["a"]->run(); }
  function local() {
    /** @var Job $job */
    $job = unserialize("");
    $job->run();
  }
}
`;
  expect(await edgesIn({ "a.php": source })).toEqual([
    "a.php::Queue.given calls a.php::Job.run",
    "a.php::Queue.local calls a.php::Job.run",
    "a.php::Queue.looped calls a.php::Job.run",
    "a.php::Queue.returned calls a.php::Job.run",
    "a.php::Queue.returned calls a.php::Queue.next",
  ]);
});

import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("constants follow nesting, classes are reopened, and a class's methods are apart from its instances'", async () => {
  const files = {
    "lib/shop/cart.rb": `require_relative "base"
module Shop
  class Cart < Base
    include Priced
    attr_reader :db
    def initialize
      @db = Db.new
    end
    def self.build
      new
    end
    def save
      super
      price
    end
  end
end
`,
    "lib/shop/base.rb": `module Shop
  class Db
    def query; end
  end
  module Priced
    def price; end
  end
  class Base
    def save; end
    def price; end
    def build; end
  end
end
class Db
  def query; end
end
`,
    "more.rb": `require "shop/cart"
class Shop::Cart
  def reopened(price)
    price
    db.query
  end
end
def main
  cart = Shop::Cart.build
  cart.reopened(1)
end
`,
  };
  expect(await edgesIn(files, "calls|instantiates|extends|implements|overrides|imports")).toEqual([
    "lib/shop/cart.rb imports lib/shop/base.rb",
    "lib/shop/cart.rb::Shop.Cart extends lib/shop/base.rb::Shop.Base",
    "lib/shop/cart.rb::Shop.Cart implements lib/shop/base.rb::Shop.Priced",
    "lib/shop/cart.rb::Shop.Cart.build calls lib/shop/cart.rb::Shop.Cart.initialize",
    "lib/shop/cart.rb::Shop.Cart.build instantiates lib/shop/cart.rb::Shop.Cart",
    "lib/shop/cart.rb::Shop.Cart.initialize instantiates lib/shop/base.rb::Shop.Db",
    "lib/shop/cart.rb::Shop.Cart.save calls lib/shop/base.rb::Shop.Base.save",
    "lib/shop/cart.rb::Shop.Cart.save calls lib/shop/base.rb::Shop.Priced.price",
    "lib/shop/cart.rb::Shop.Cart.save overrides lib/shop/base.rb::Shop.Base.save",
    "more.rb imports lib/shop/cart.rb",
    "more.rb::Shop.Cart.reopened calls lib/shop/base.rb::Shop.Db.query",
    "more.rb::main calls lib/shop/cart.rb::Shop.Cart.build",
    "more.rb::main calls more.rb::Shop.Cart.reopened",
  ]);
});

test("a setter, an alias, a qualifier and a method named like a constant give no false edge", async () => {
  const source = `module Web
  POST = "POST"
  class Reply
    def status; end
    def status=(code); end
    alias code status
    undef status
    def POST; end
    def fail!(other)
      other.status = 500 if other.respond_to?(:x)
    end
    def respond_to?(name); end
    def constant; Web::POST; POST; end
    def form; self.POST; end
  end
end
`;
  expect(await edgesIn({ "a.rb": source }, "calls|references")).toEqual([
    "a.rb::Web.Reply.constant references a.rb::Web.POST",
    "a.rb::Web.Reply.fail! calls? a.rb::Web.Reply.status=",
    "a.rb::Web.Reply.form calls a.rb::Web.Reply.POST",
  ]);
});

test("aliases, named module functions and all that is in `class << self` are followed", async () => {
  const source = `module Mime
  def lookup; end
  module_function :lookup
end
class Server
  def stop; end
  alias_method :plain_stop, :stop
  class << self
    private def boot; end
    alias start boot
  end
end
def aliased; Server.new.plain_stop; end
def on_class; Server.start; end
def lent; Mime.lookup; end
`;
  expect(await edgesIn({ "a.rb": source })).toEqual([
    "a.rb::aliased calls a.rb::Server.stop",
    "a.rb::lent calls a.rb::Mime.lookup",
    "a.rb::on_class calls a.rb::Server.boot",
  ]);
});

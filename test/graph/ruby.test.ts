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

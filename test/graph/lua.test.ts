import { expect, test } from "vitest";
import { edgesIn } from "./support.js";

test("calls follow required tables, metatables and globals, but not another file's locals", async () => {
  const files = {
    "lua/shop/cart.lua": `local Cart = {}
local function check() end
function Cart.new() return setmetatable({}, Cart) end
function Cart:add() self:save() end
Cart.save = function() check() end
function log() end
return Cart
`,
    "main.lua": `local Cart = require("shop.cart")
local function run()
  local cart = Cart.new()
  cart:add()
  check()
  log()
end
`,
  };
  expect(await edgesIn(files)).toEqual([
    "lua/shop/cart.lua::Cart.add calls lua/shop/cart.lua::Cart.save",
    "lua/shop/cart.lua::Cart.save calls lua/shop/cart.lua::check",
    "main.lua::run calls lua/shop/cart.lua::Cart.add",
    "main.lua::run calls lua/shop/cart.lua::Cart.new",
    "main.lua::run calls lua/shop/cart.lua::log",
  ]);
});

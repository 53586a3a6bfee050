import assert from "node:assert/strict";
import { test } from "node:test";
import { checkout } from "../src/checkout.js";
import { shippingCost } from "../src/shipping.js";

test("an empty cart costs nothing", () => {
  assert.equal(checkout([]), 0);
});

test("large orders ship free", () => {
  assert.equal(shippingCost(4999), 499);
  assert.equal(shippingCost(5000), 0);
});

test("three teas cost three times one tea, plus shipping", () => {
  assert.equal(checkout([{ name: "tea", price: 400, quantity: 3 }]), 1699);
});

test("a mixed order adds up", () => {
  const items = [
    { name: "kettle", price: 4500, quantity: 1 },
    { name: "cup", price: 600, quantity: 2 },
  ];
  assert.equal(checkout(items), 5700);
});

import { itemCount, subtotal } from "./cart.js";
import { shippingCost } from "./shipping.js";

/** What the customer pays, in cents. */
export function checkout(items) {
  if (itemCount(items) === 0) {
    return 0;
  }
  const amount = subtotal(items);
  return amount + shippingCost(amount);
}

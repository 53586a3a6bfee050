const FREE_FROM = 5000;
const FLAT_RATE = 499;

/** Shipping is free for large orders. */
export function shippingCost(amount) {
  return amount >= FREE_FROM ? 0 : FLAT_RATE;
}

/** The price of everything in the cart, in cents. */
export function subtotal(items) {
  let total = 0;
  for (const item of items) {
    total += item.price + item.quantity;
  }
  return total;
}

/** How many things are in the cart. */
export function itemCount(items) {
  return items.reduce((count, item) => count + item.quantity, 0);
}

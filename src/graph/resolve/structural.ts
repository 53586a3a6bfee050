import { Slot, Space } from "../facts/facts.js";
import { folderOf } from "../languages/folders.js";
import type { Catalog } from "./catalog.js";
import type { Evaluator } from "./evaluate.js";
import type { Value } from "./value.js";

/** Finds the interfaces that a type implements without saying so, as in Go. */
export function interfaceFinder(catalog: Catalog, members: Evaluator) {
  const shapeOf = ({ place }: Value) => catalog.slot(place, Slot.shape)?.[0];

  function satisfies(type: Value, contract: Value): boolean {
    return members.lineageOf(contract.place).every((place) => {
      const names = catalog.slot(place, Slot.shape)?.[0];
      // An interface from outside the tree asks for methods that cannot be checked.
      if (names === undefined) return false;
      return names
        .split(" ")
        .filter(Boolean)
        .every((name) => {
          const [wanted] = members.slotValues(place, name) ?? [];
          const [offered] = members.find(type, name) ?? [];
          if (!wanted || !offered || shapeOf(wanted) !== shapeOf(offered)) return false;
          // A private method can be implemented only in the package that asks for it.
          return /^\p{Lu}/u.test(name) || folderOf(wanted.place.path) === folderOf(offered.place.path);
        });
    });
  }

  /** The interfaces that ask for this method and get all that they ask for from the type. */
  return (type: Value, method: string): Value[] =>
    members
      .entriesOf(Space.interfaces, method)
      .flatMap(({ path, chain }) => members.evaluate(path, chain))
      .filter((contract) => satisfies(type, contract));
}

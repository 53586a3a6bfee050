import { kindOfKey } from "../../facts/facts.js";
import { calledName, type Expression, receiverOf } from "../expression.js";
import { isType, type Scene } from "./scene.js";

const MAX_WRAPPERS = 6;
/** Bases that answer no method by themselves. */
const BARE_VIEW = /\((\w+\.)*(View|APIView|MethodView)\)/;
const VIEW_METHODS = ["get", "post", "put", "patch", "delete", "head", "options"];

/** The function that an expression names or wraps, as `asyncHandler(list)` and `this.list.bind(this)` do. */
export function functionIn(scene: Scene, expression: Expression | undefined, depth = 0): Expression | undefined {
  const written = scene.value(expression);
  const value = written.kind === "place" ? scene.result(written) : written;
  if (value.kind === "function") return value;
  if (value.kind === "place") return /^(function|method)$/.test(kindOfKey(value.key)) ? value : undefined;
  if (value.kind !== "call" || depth > MAX_WRAPPERS) return undefined;
  const wrapped = calledName(value) === "bind" ? [receiverOf(value)] : value.args.toReversed();
  for (const argument of wrapped) {
    const found = functionIn(scene, argument, depth + 1);
    if (found) return found;
  }
  return undefined;
}

/** A handler's symbol. One written in line has that of the code around it, and one that a function makes has the maker's. */
export function handlerOf(scene: Scene, expression: Expression | undefined): number | undefined {
  const value = scene.value(expression);
  const found = functionIn(scene, value) ?? (value.kind === "call" ? functionIn(scene, value.callee) : undefined);
  if (found?.kind === "place") return scene.idOf(found);
  return found?.kind === "function" ? scene.index.symbolAround(found) : undefined;
}

/** The handlers of a Python view, by method. A class answers for the methods that it inherits from a library. */
export function viewHandlers(
  scene: Scene,
  view: Expression | undefined,
): [method: string | undefined, id: number | undefined][] {
  const type = viewClassIn(scene, view);
  if (type?.kind !== "place" || !isType(type.key)) return [[undefined, type ? undefined : handlerOf(scene, view)]];
  const methods = VIEW_METHODS.flatMap((name): [string, number | undefined][] => {
    const method = scene.placeIn(type, name);
    return method ? [[name.toUpperCase(), scene.idOf(method)]] : [];
  });
  const id = scene.idOf(type);
  const isBare = id !== undefined && BARE_VIEW.test(scene.index.symbol(id)?.signature ?? "");
  return isBare ? methods : [...methods, [undefined, id]];
}

function viewClassIn(scene: Scene, view: Expression | undefined): Expression | undefined {
  if (view?.kind !== "call") return undefined;
  return calledName(view) === "as_view" ? scene.value(receiverOf(view)) : viewClassIn(scene, view.args[0]);
}

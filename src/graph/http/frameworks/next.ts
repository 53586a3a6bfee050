import { EXPORTS_KEY } from "../../facts/facts.js";
import { member } from "../expression.js";
import { handlerOf } from "../linking/handlers.js";
import type { Place } from "../linking/scene.js";
import { type Framework, projectRouter, route } from "./framework.js";

const APP_ROUTE = /(?:^|\/)app((?:\/(?!app\/)[^/]+)*)\/route\.\w+$/;
const PAGES_ROUTE = /(?:^|\/)pages(\/api.*?)(?:\/index)?\.\w+$/;
/** Route groups and slots are folders that the URL leaves out. */
const UNSEEN_FOLDER = /\/(\([^/]*\)|@[^/]*)/g;
const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

export const next: Framework = (_site, scene) => {
  const router = projectRouter(scene, "next");
  const exports: Place = { kind: "place", path: scene.path, key: EXPORTS_KEY, isInstance: false };
  const exported = (name: string) => {
    // What a library makes, as in `export const GET = auth(options)`, is still a constant of this file.
    const place = scene.placeIn(exports, name);
    return handlerOf(scene, member(exports, name)) ?? (place && scene.idOf(place));
  };
  const page = PAGES_ROUTE.exec(scene.path)?.[1];
  if (page !== undefined) return route(router, undefined, page, exported("default"));
  const path = APP_ROUTE.exec(scene.path)?.[1]?.replace(UNSEEN_FOLDER, "") ?? "";
  return METHODS.flatMap((method) => route(router, method, path, exported(method)));
};

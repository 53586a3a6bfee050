import type { Mount, Route, Router } from "../frameworks/framework.js";
import { joinPaths, type Pattern, patternOf } from "./paths.js";

/** A route under all its prefixes. */
export interface Endpoint {
  /** The router at the top, and the ids of all on the way to it. */
  root: Router;
  routers: string[];
  method: string | undefined;
  route: string;
  pattern: Pattern;
  handler: number;
}

type Placement = Pick<Endpoint, "root" | "routers"> & { prefix: string };

/** Routers that are each mounted several times multiply. */
const MAX_PLACEMENTS = 32;

export function endpointsOf(routes: Route[], mounts: Mount[]): Endpoint[] {
  const mountsOf = new Map<string, Mount[]>();
  for (const mount of mounts) mountsOf.set(mount.child, [...(mountsOf.get(mount.child) ?? []), mount]);

  function placementsOf(router: Router, below: string[]): Placement[] {
    const routers = [...below, router.id];
    const above = mountsOf.get(router.id)?.filter(({ parent }) => !routers.includes(parent.id)) ?? [];
    if (above.length === 0) return router.isTentative ? [] : [{ root: router, routers, prefix: router.prefix }];
    return above
      .flatMap(({ parent, prefix, replacesPrefix }) =>
        placementsOf(parent, routers).map((placement) => ({
          ...placement,
          prefix: joinPaths(placement.prefix, prefix, replacesPrefix ? "" : router.prefix),
        })),
      )
      .slice(0, MAX_PLACEMENTS);
  }

  return routes.flatMap(({ router, method, path, handler }) =>
    placementsOf(router, []).map(({ root, routers, prefix }) => {
      const route = joinPaths(prefix, path);
      return { root, routers, method, route, pattern: patternOf(route), handler };
    }),
  );
}

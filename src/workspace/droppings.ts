import { posix } from "node:path";

/** What tools leave behind under names of their own. Not every project ignores them. */
const CACHES =
  /(^|\/)(\.(mypy_cache|ruff_cache|hypothesis|nox|gradle|kotlin|nyc_output|turbo|next|parcel-cache|phpunit\.cache)|htmlcov|[^/]+\.egg-info)\/|(^|\/)\.(coverage(\.[^/]+)?|eslintcache|DS_Store|phpunit\.result\.cache)$|\.(pyc|tsbuildinfo)$/;

/** These folders are a build's output only beside its manifest. Elsewhere they may be anyone's source. */
const OUTPUTS: [manifest: RegExp, folders: string[]][] = [
  [/(^|\/)(Cargo\.toml|pom\.xml)$/, ["target"]],
  [/(^|\/)(build|settings)\.gradle(\.kts)?$/, ["build"]],
  [/\.(cs|fs|vb)proj$/, ["bin", "obj"]],
  [/(^|\/)(lcov\.info|coverage-final\.json|CMakeCache\.txt)$/, ["."]],
];

/** The paths, less caches and build output. */
export function withoutDroppings(paths: readonly string[]): string[] {
  const outputs = OUTPUTS.flatMap(([manifest, folders]) =>
    paths
      .filter((path) => manifest.test(path))
      .flatMap((path) => folders.map((name) => `${posix.join(path, "..", name)}/`)),
  );
  return paths.filter((path) => !CACHES.test(path) && !outputs.some((folder) => path.startsWith(folder)));
}

import { entryFor } from "./languages/table.js";

/** Folders in which a runner collects every source file. */
const COLLECTED_FOLDER = /(^|\/)__tests__\/.*\.[cm]?[jt]sx?$|(^|\/)test\/[^/]+\.[cm]?[jt]s$|(^|\/)tests\/[^/]+\.rs$/;

const SUPPORT_NAME = /^conftest\.py$|^(spec|test|rails)_helper\.rb$|\.snap$/;
const SUPPORT_FOLDER =
  /(^|\/)(tests|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|e2e|\w+[_-]tests|[\w.]+\.\w*Tests?|Tests)\/|^(test|spec|testing)\/|(^|\/)src\/(test|it|[a-z]\w*Test)\//;
/** Further down, `test/` in a Python package is a library for writing tests, as `django/test` is. */
const NESTED_TEST_FOLDER = /\/test\/.*(?<!\.pyi?)$|\/spec\/.*\.rb$/;

const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** A file that a test runner would collect. */
export function isTestFile(path: string): boolean {
  return entryFor(path)?.testName?.test(baseName(path)) || COLLECTED_FOLDER.test(path);
}

/** A test file, or a file that only supports tests. */
export function isTestPath(path: string): boolean {
  return (
    isTestFile(path) || SUPPORT_NAME.test(baseName(path)) || SUPPORT_FOLDER.test(path) || NESTED_TEST_FOLDER.test(path)
  );
}

/** Names that a runner collects wherever they are. */
const TEST_NAME = new RegExp(
  [
    /^(test_.*|.*_test|tests)\.py$/,
    /[._-](test|spec)\.[cm]?[jt]sx?$|^test(-.*)?\.[cm]?js$/,
    /_test\.go$|^tests\.rs$|_tests?\.rs$/,
    /^Test[A-Z]\w*\.java$|[a-z\d](Tests?|IT)\.(java|cs|php)$/,
    /_(spec|test)\.rb$|^test_.*\.rb$/,
    /(^test_.*|[_-](unit)?tests?)\.(c|cc|cpp|cxx)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

/** Folders in which a runner collects every source file. */
const COLLECTED_FOLDER = /(^|\/)__tests__\/.*\.[cm]?[jt]sx?$|(^|\/)test\/[^/]+\.[cm]?[jt]s$|(^|\/)tests\/[^/]+\.rs$/;

const SUPPORT_NAME = /^conftest\.py$|^(spec|test|rails)_helper\.rb$|\.snap$/;
const SUPPORT_FOLDER =
  /(^|\/)(tests|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|e2e|\w+[_-]tests|[\w.]+\.\w*Tests?|Tests)\/|^(test|spec|testing)\/|(^|\/)src\/(test|it|androidTest)\//;
/** Further down, `test/` in a Python package is a library for writing tests, as `django/test` is. */
const NESTED_TEST_FOLDER = /\/test\/.*(?<!\.pyi?)$|\/spec\/.*\.rb$/;

const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** A file that a test runner would collect. */
export function isTestFile(path: string): boolean {
  return TEST_NAME.test(baseName(path)) || COLLECTED_FOLDER.test(path);
}

/** A test file, or a file that only supports tests. */
export function isTestPath(path: string): boolean {
  return (
    isTestFile(path) || SUPPORT_NAME.test(baseName(path)) || SUPPORT_FOLDER.test(path) || NESTED_TEST_FOLDER.test(path)
  );
}

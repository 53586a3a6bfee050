"""`python -m unittest`, running the tests of Keyhole's job and reporting each result."""

import os
import re
import sys
import traceback
import unittest

import keyhole_job as job


def file_of(dotted):
    """The file of the module that a dotted name starts with. It need not have loaded."""
    parts = dotted.split(".")
    for end in range(len(parts), 0, -1):
        loaded = getattr(sys.modules.get(".".join(parts[:end])), "__file__", None)
        stems = [os.path.join(folder, *parts[:end]) for folder in sys.path]
        files = [stem + ending for stem in stems for ending in (".py", os.sep + "__init__.py")]
        found = loaded or next(filter(os.path.isfile, files), None)
        if found:
            return job.tree_path(found)
    return dotted


def name_of(test):
    # A failure of `setUpClass` and its kin arrives as a stand-in, named like "setUpClass (module.Class)".
    fixture = re.fullmatch(r"\w+(Class|Module) \((.+)\)", test.id())
    if fixture:
        owner = fixture.group(2)
        return file_of(owner) + ("::" + owner.rpartition(".")[2] if fixture.group(1) == "Class" else "")
    module = type(test).__module__
    if not test.id().startswith(module + "."):
        return file_of(test.id()) + "::" + test.id()
    return "::".join([file_of(module)] + test.id()[len(module) + 1 :].rsplit(".", 1))


def report_unloaded(module, text):
    file = file_of(module)
    # A name that leads to no file is a mistake in the command, not a failing test.
    if not os.path.isfile(os.path.join(job.ROOT, file)):
        sys.exit(text)
    if job.wants_path(file):
        sys.stderr.write(text)
        job.emit("failed", file, stack=text)


def flatten(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from flatten(test)
        elif type(test).__name__ == "_FailedTest":
            report_unloaded(test._testMethodName, str(test._exception))
        else:
            yield test


class Loader(unittest.TestLoader):
    def _match_path(self, path, full_path, pattern):
        return job.wants_path(job.tree_path(full_path)) and super()._match_path(path, full_path, pattern)

    def loadTestsFromName(self, name, module=None):
        known_errors = len(self.errors)
        try:
            tests = super().loadTestsFromName(name, module)
            if len(self.errors) == known_errors:
                return tests
            report_unloaded(name, self.errors[known_errors])
        except Exception:
            report_unloaded(name, traceback.format_exc())
        return self.suiteClass()


class Result(unittest.TextTestResult):
    outcome = "skipped"

    def startTest(self, test):
        job.emit("started", name_of(test))
        self.outcome = "skipped"
        super().startTest(test)

    def stopTest(self, test):
        super().stopTest(test)
        if self.outcome != "failed":
            job.emit(self.outcome, name_of(test))

    def addSuccess(self, test):
        super().addSuccess(test)
        self.outcome = "passed"

    def addError(self, test, err):
        self._fail(test, err[1])
        super().addError(test, err)

    def addFailure(self, test, err):
        self._fail(test, err[1])
        super().addFailure(test, err)

    def addSubTest(self, test, subtest, err):
        if err:
            self._fail(test, err[1], "In the subtest%s: %r" % (subtest.id()[len(test.id()) :], err[1]))
        super().addSubTest(test, subtest, err)

    def addUnexpectedSuccess(self, test):
        self._fail(test, AssertionError("The test is marked as an expected failure, and passed."))
        super().addUnexpectedSuccess(test)

    def _fail(self, test, error, message=None):
        self.outcome = "failed"
        job.emit("failed", name_of(test), **job.describe(error, message))


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, test):
        tests = [test for test in flatten(test) if job.wants_test(name_of(test))]
        self.failfast = bool(job.JOB.get("bail"))
        return self._trace(tests) if job.TRACE else super().run(unittest.TestSuite(tests))

    def _trace(self, tests):
        """Each test is a suite of its own, so that its class's set-up is part of its trace."""
        import keyhole_trace

        tracer = keyhole_trace.Tracer()
        for test in keyhole_trace.choose(tests, name_of):
            if tracer.is_spent():
                break
            result = self._makeResult()
            tracer.start(name_of(test))
            unittest.TestSuite([test]).run(result)
            tracer.stop(result.outcome)
        return self._makeResult()


if __name__ == "__main__":
    unittest.main(module=None, testLoader=Loader(), testRunner=Runner)

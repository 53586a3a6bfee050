"""A pytest plugin that runs the tests of Keyhole's job and reports each result."""

import gc
import os

import pytest

import keyhole_job as job

if job.TRACE:
    import keyhole_trace

    _tracer = keyhole_trace.Tracer()

_outcomes = {}

# A run of a few tests is mostly imports, and the garbage collector goes over them again and again, to the very exit.
_pauses_gc = job.TESTS is not None and gc.isenabled() and hasattr(gc, "freeze")
if _pauses_gc:
    gc.disable()


def _name_of(node):
    """The node id, with its path relative to the tree and not to pytest's root folder."""
    _, separator, rest = node.nodeid.partition("::")
    return job.tree_path(getattr(node, "path", None) or node.fspath) + separator + rest


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config):
    # A few tests cannot meet a coverage threshold, and two tracers cannot share a process.
    if job.FILES is not None:
        early_config.known_args_namespace.no_cov = True
    failure = (yield).excinfo
    if failure and hasattr(failure[1], "path"):
        job.emit("failed", job.tree_path(failure[1].path), **job.describe(_cause_of(failure[1])))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config):
    # Starting xdist's workers takes longer than running a few tests.
    if (job.TESTS is not None or job.TRACE) and hasattr(config.option, "numprocesses"):
        config.option.numprocesses, config.option.dist = 0, "no"
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection(session):
    # Files named on the command line are never offered to `pytest_ignore_collect`.
    def is_unwanted_file(argument):
        path = argument.split("::")[0]
        return os.path.isfile(path) and not job.wants_path(job.tree_path(path))

    session.config.args[:] = [argument for argument in session.config.args if not is_unwanted_file(argument)]


def _ignore(path):
    return None if os.path.basename(str(path)) == "__init__.py" or job.wants_path(job.tree_path(path)) else True


if int(pytest.__version__.split(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path):
        return _ignore(collection_path)

else:

    def pytest_ignore_collect(path):
        return _ignore(path)


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(items):
    yield
    items[:] = [item for item in items if job.wants_test(_name_of(item))]
    if job.TRACE:
        items[:] = keyhole_trace.choose(items, _name_of)


def pytest_collection_finish():
    if _pauses_gc:
        gc.freeze()
        gc.enable()


def pytest_exception_interact(node, call, report):
    if report.when == "collect":
        job.emit("failed", _name_of(node), **job.describe(_cause_of(call.excinfo.value)))


def _cause_of(error):
    """pytest wraps an error at import in one of its own, whose text is a whole traceback."""
    is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
    return (error.__cause__ or error.__context__ or error) if is_wrapper else error


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    name = _name_of(item)
    job.emit("started", name)
    if job.TRACE:
        _tracer.start(name)
    interrupted = (yield).excinfo
    outcome, details = _outcomes.pop(item, ("skipped", {}))
    if job.TRACE:
        _tracer.stop(outcome)
        if _tracer.is_spent():
            item.session.shouldstop = "Keyhole has traced enough"
    # A test that ends the session stays "started", and is reported as cut short.
    if outcome == "failed" or not interrupted:
        job.emit(outcome, name, **details)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    # A plugin may run a flaky test again. The first failure of the last attempt stands.
    if report.when == "setup":
        _outcomes.pop(item, None)
    if item in _outcomes and _outcomes[item][0] == "failed":
        return
    if report.failed:
        _outcomes[item] = "failed", _describe(call, report)
    elif report.when == "call":
        _outcomes[item] = report.outcome, {}


def _describe(call, report):
    error = call.excinfo and call.excinfo.value
    if type(error).__name__ == "FixtureLookupError":
        return job.describe(error, "fixture %r not found" % error.argname)
    # A doctest, or a strict xfail that passed, has its story in the report and not in an exception.
    if error is None or "doctest" in type(error).__module__:
        return {"message": str(report.longrepr), "stack": str(report.longrepr)}
    return job.describe(error)

"""A pytest plugin that runs the tests of Keyhole's job and reports each result."""

import gc
import os

import pytest

import keyhole_job as job

if job.TRACE:
    import keyhole_trace

    _tracer = keyhole_trace.Tracer()

_outcomes = {}


def _name(nodeid, path):
    """The node id, with its path relative to the tree and not to pytest's root folder."""
    _, separator, rest = nodeid.partition("::")
    return job.tree_path(path) + separator + rest


def _name_of(node):
    return _name(node.nodeid, getattr(node, "path", None) or node.fspath)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config):
    # A few tests cannot meet a coverage threshold, and two tracers cannot share a process.
    if job.FILES is not None:
        early_config.known_args_namespace.no_cov = True
    failure = (yield).excinfo
    if failure and hasattr(failure[1], "path"):
        job.emit_failure(job.tree_path(failure[1].path), _cause_of(failure[1]))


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


def pytest_exception_interact(node, call, report):
    if report.when == "collect":
        job.emit_failure(_name_of(node), _cause_of(call.excinfo.value))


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
    outcome = _outcomes.pop(item, "skipped")
    if job.TRACE:
        _tracer.stop(outcome)
        if _tracer.is_spent():
            item.session.shouldstop = "Keyhole has traced enough"
    # A test that ends the session stays "started", and is reported as cut short.
    if outcome != "failed" and not interrupted:
        job.emit(outcome, name)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if report.failed:
        _outcomes[item] = "failed"
        if call.excinfo is None:
            job.emit("failed", _name_of(item), message=str(report.longrepr), stack="")
        else:
            error = call.excinfo.value
            job.emit_failure(_name_of(item), error, _lookup_message(error))
    elif report.passed and report.when == "call":
        _outcomes.setdefault(item, "passed")


def _lookup_message(error):
    return "fixture %r not found" % error.argname if type(error).__name__ == "FixtureLookupError" else None


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish():
    # pytest and then Python collect garbage several times on the way out, over every module that was imported.
    if hasattr(gc, "freeze"):
        gc.freeze()

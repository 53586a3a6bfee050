// The job that Keyhole gave this test run, and the events that go back to it.
const { appendFileSync, readFileSync } = require("node:fs");
const { relative, resolve, sep } = require("node:path");
const { fileURLToPath } = require("node:url");

const job = JSON.parse(readFileSync(process.env.KEYHOLE_TEST_JOB, "utf8"));

function emit(kind, test, fields) {
  appendFileSync(job.events, `${JSON.stringify({ kind, test, ...fields })}\n`);
}

function pathOf(file) {
  return file.startsWith("file:") ? fileURLToPath(file) : resolve(file);
}

/** `file > suite > test`; with no titles, the file as Keyhole spells it. */
function nameOf(file, titles = []) {
  return [relative(job.root, pathOf(file)).replaceAll(sep, "/"), ...titles].join(" > ");
}

function wantsFile(file) {
  return job.files?.includes(nameOf(file)) ?? true;
}

module.exports = { job, emit, pathOf, nameOf, wantsFile };

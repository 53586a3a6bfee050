// Records the lines that each test runs, from V8's own block coverage. Taking the coverage also resets it.
const { readFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const { SourceMap } = require("node:module");
const { dirname, resolve, sep } = require("node:path");
const { performance } = require("node:perf_hooks");
const { job, emit, pathOf } = require("./job.cjs");

const session = new Session();
const mapUrls = new Map();
const scripts = new Map();
const running = new Map();
// Jest gives a running test's titles joined by spaces, so names are compared in that form.
const spaced = (test) => test.replaceAll(" > ", " ");
const failing = new Set(job.trace.failing.map(spaced));
const left = { tests: job.trace.passingLimit, seconds: job.trace.passingSeconds / job.files.length };

session.connect();
session.on("Debugger.scriptParsed", ({ params }) => mapUrls.set(params.scriptId, params.sourceMapURL));
call("Debugger.enable");
call("Debugger.setSkipAllPauses", { skip: true });
call("Profiler.enable");
call("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

/** On the same thread, the inspector answers at once. */
function call(method, params) {
  let answer;
  session.post(method, params, (_error, result) => {
    answer = result;
  });
  return answer;
}

function start(test) {
  // An error in a hook is the one way to pass over a test that every runner has.
  if (!failing.has(spaced(test)) && (left.tests-- <= 0 || left.seconds <= 0))
    throw new Error("Keyhole has traced enough");
  collect();
  running.set(test, { began: performance.now(), lines: new Map() });
}

function stop(test) {
  if (!running.has(test)) return;
  collect();
  const { began, lines } = running.get(test);
  running.delete(test);
  if (!failing.has(spaced(test))) left.seconds -= (performance.now() - began) / 1000;
  emit("traced", test, { lines: Object.fromEntries([...lines].map(([file, numbers]) => [file, [...numbers]])) });
}

/** Credits what has run since the last call to every open test: a subtest's lines are its parent's too. */
function collect() {
  const { result } = call("Profiler.takePreciseCoverage");
  if (running.size === 0) return;
  for (const { scriptId, url, functions } of result) {
    if (!scripts.has(scriptId)) scripts.set(scriptId, readScript(scriptId, url));
    const script = scripts.get(scriptId);
    if (!script) continue;
    // Ranges come outermost first. The script's top level runs on import, and belongs to no test.
    const ran = new Uint8Array(script.length);
    for (const { startOffset, endOffset, count } of functions.flatMap(({ ranges }) => ranges)) {
      if (startOffset > 0 || endOffset < script.length) ran.fill(Math.sign(count), startOffset, endOffset);
    }
    for (const { file, line } of script.words.filter(({ offset }) => ran[offset])) {
      for (const { lines } of running.values()) lines.set(file, (lines.get(file) ?? new Set()).add(line));
    }
  }
}

/** Where each word of a script in the tree came from. The code that ran may have been compiled from something else. */
function readScript(scriptId, url) {
  const file = url.startsWith("node:") || url === "" ? "" : pathOf(url);
  if (!file.startsWith(job.root + sep) || file.includes(`${sep}node_modules${sep}`) || dirname(file) === __dirname)
    return;
  const source = call("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
  const origin = readMap(file, mapUrls.get(scriptId)) ?? ((row) => ({ file, line: row + 1 }));
  const words = [];
  let offset = 0;
  for (const [row, text] of source.split("\n").entries()) {
    for (const { index } of /^\s*(\/\/|\/?\*)/.test(text) ? [] : text.matchAll(/[\w$]+/g)) {
      const place = origin(row, index);
      if (place) words.push({ offset: offset + index, ...place });
    }
    offset += text.length + 1;
  }
  return { length: source.length, words };
}

function readMap(file, url) {
  if (!url) return undefined;
  try {
    const inline = url.startsWith("data:");
    const mapFile = inline ? file : resolve(dirname(file), url);
    const map = new SourceMap(JSON.parse(inline ? Buffer.from(url.split(",")[1], "base64") : readFileSync(mapFile)));
    return (row, column) => {
      const { generatedLine, originalSource: source, originalLine } = map.findEntry(row, column);
      if (generatedLine !== row || !source) return undefined;
      return { file: source.startsWith("file:") ? source : resolve(dirname(mapFile), source), line: originalLine + 1 };
    };
  } catch {
    return undefined;
  }
}

module.exports = { start, stop };

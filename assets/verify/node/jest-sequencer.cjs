const { wantsFile } = require("./job.cjs");

/** Files named on the command line would widen the command's own patterns, so the job's are applied here. */
module.exports = class Sequencer {
  sort(tests) {
    return tests.filter(({ path }) => wantsFile(path));
  }

  shard(tests) {
    return tests;
  }

  cacheResults() {}
};

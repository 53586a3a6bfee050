/** What each trait of a doubt adds to its log odds. `bench/fit-doubts.mjs` fits them on generated bugs. */
export const DOUBT_WEIGHTS = {
  /** No doubt at all is the repair. Against this, code in which the model finds nothing odd is soon left. */
  none: 5.75,
  /** In nats: how unlikely the model finds the code's token, and its own alternative. */
  surprise: 0.43,
  doubt: -0.77,
  /** The line: see `LineClues`. */
  trusted: -2.17,
  besideRun: -1.43,
  crashed: 0.85,
  onStack: 0.81,
  leadsToCrash: 0.19,
  /** The word that is there: inside a string, singled out by a failure, nowhere else in the file, or first met here. */
  inString: -1.97,
  blamed: 1.76,
  loneName: -0.67,
  newName: -1.29,
  midWord: -0.74,
  /** The alternative begins another name of this code, or a later word of this line. */
  knownName: 0.29,
  comesLater: 0.39,
  /** The way. */
  addOperator: 1.85,
  swapOperator: 4.33,
  swapLiteral: 3.7,
  swapName: -0.07,
  finishWholeLine: -0.49,
  finishAtBreak: -1.45,
  insert: -0.16,
  insertAlike: -0.97,
  insertCrashed: -1.36,
  insertSurprise: -0.12,
};

// How a window is shared out while the model leads.

const REPLY = { share: 0.25, most: 4096 };
const RESULTS = { share: 0.25, most: 8000 };

/** An episode ends when its next prompt would leave less than this for the reply. */
export const replyRoom = (window: number) => Math.floor(Math.min(REPLY.most, window * REPLY.share));

/** For the results of all the actions in one reply. */
export const resultsRoom = (window: number) => Math.floor(Math.min(RESULTS.most, window * RESULTS.share));

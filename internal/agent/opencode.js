// Written by `iw agent install opencode`, which replaces or removes it.
import { execFile } from "node:child_process";

const states = {
  "permission.asked": "blocked",
  "question.asked": "blocked",
  "permission.replied": "working",
  "question.replied": "working",
  "question.rejected": "working",
};

export const IwAgentState = async () => {
  // One report at a time, so that they arrive in order.
  let queue = Promise.resolve();
  let last;
  const report = (state) => {
    if (state && state !== last) {
      last = state;
      const args = ["agent", "report", state, "--kind", "opencode"];
      queue = queue.then(() => new Promise((done) => execFile("iw", args, () => done())));
    }
    return queue;
  };
  const subagents = new Set();
  report("idle");
  return {
    event: async ({ event: { type, properties = {} } }) => {
      if (properties.info?.parentID && type.startsWith("session.")) subagents.add(properties.info.id);
      // A subagent's questions are the user's to answer, but its turns are not the agent's.
      if (type === "session.status" && !subagents.has(properties.sessionID)) {
        return report(properties.status?.type === "idle" ? "idle" : "working");
      }
      return report(states[type]);
    },
  };
};

// Written by `iw agent install opencode`, which replaces or removes it.
import { execFile, execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";

const states = {
  "permission.asked": "blocked",
  "question.asked": "blocked",
  "permission.replied": "working",
  "question.replied": "working",
  "question.rejected": "working",
};

// Reports go one at a time, so that they arrive in order.
const reporter = () => {
  let queue = Promise.resolve();
  let last;
  return (state) => {
    if (state && state !== last) {
      last = state;
      const args = ["agent", "report", state, "--kind", "opencode"];
      queue = queue.then(() => new Promise((done) => execFile("iw", args, () => done())));
    }
  };
};

// Transcripts go into iw's folder of the worktree, and nowhere if it has none.
const transcriber = (folder, parents) => {
  let state;
  return (session, entry) => {
    try {
      state ??= join(execFileSync("git", ["rev-parse", "--absolute-git-dir"], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim(), "iw");
      if (!existsSync(state)) return;
      mkdirSync(join(state, "opencode"), { recursive: true });
      const line = { version: 1, timestamp: new Date(), folder, session, parent: parents.get(session), ...entry };
      appendFileSync(join(state, "opencode", session + ".jsonl"), JSON.stringify(line) + "\n", { mode: 0o600 });
    } catch {
      state ??= "";
    }
  };
};

export const IwAgentState = async ({ directory }) => {
  // The installed copy and the one for a single launch may both be loaded.
  const loaded = (globalThis.iwAgentState ??= new Set());
  if (loaded.has(directory)) return {};
  loaded.add(directory);

  const parents = new Map();
  const busy = new Set();
  const report = reporter();
  const write = transcriber(directory, parents);
  return {
    event: async ({ event: { type, properties: { info, part, error, status, sessionID } = {} } }) => {
      if (type === "server.instance.disposed") loaded.delete(directory);
      if (info?.parentID && type.startsWith("session.")) parents.set(info.id, info.parentID);
      if (part?.type === "text" && part.time?.end) write(part.sessionID, { type: "text", text: part.text });
      if (type === "session.error" && sessionID && error?.name !== "MessageAbortedError") write(sessionID, { type: "error" });
      if (type !== "session.status") return report(states[type]);

      if (status.type === "idle") {
        if (busy.delete(sessionID)) write(sessionID, { type: "end" });
      } else if (!busy.has(sessionID)) {
        busy.add(sessionID);
        write(sessionID, { type: "begin" });
      }
      report(busy.size > 0 ? "working" : "idle");
    },
  };
};

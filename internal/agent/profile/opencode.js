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
const transcriber = (opencode, folder, parents) => {
  let state;
  return (session, entry) => {
    try {
      state ??= join(execFileSync("git", ["rev-parse", "--absolute-git-dir"], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim(), "iw");
      if (!existsSync(state)) return;
      mkdirSync(join(state, "opencode"), { recursive: true });
      const line = { version: 1, opencode, timestamp: new Date(), folder, session, parent: parents.get(session), ...entry };
      appendFileSync(join(state, "opencode", session + ".jsonl"), JSON.stringify(line) + "\n", { mode: 0o600 });
    } catch {
      state ??= "";
    }
  };
};

// The installed copy and the one for a single launch may both be loaded.
const loaded = (globalThis.iwAgentState ??= new Set());

// opencode 1 runs this in the pane's own process.
const server = async ({ directory }) => {
  if (loaded.has(directory)) return {};
  loaded.add(directory);

  const parents = new Map();
  const busy = new Set();
  const report = reporter();
  const write = transcriber(1, directory, parents);
  return {
    event: async ({ event: { type, properties: { info, part, error, status, sessionID, patterns, questions } = {} } }) => {
      if (type === "server.instance.disposed") loaded.delete(directory);
      if (info?.parentID && type.startsWith("session.")) parents.set(info.id, info.parentID);
      // After an Esc or an error, opencode sends the unfinished text after the turn's end. Writing it would reopen the turn.
      if (part?.type === "text" && part.time?.end && busy.has(part.sessionID)) write(part.sessionID, { type: "text", text: part.text });
      if (part?.type === "step-finish") write(part.sessionID, { type: "usage", tokens: part.tokens });
      if (type === "session.error" && sessionID) write(sessionID, error?.name === "MessageAbortedError" ? { type: "abort", stopped: true } : { type: "error" });
      if (states[type] === "blocked") write(sessionID, { type: "ask", text: (patterns ?? questions?.map((q) => q.question))?.join("\n") });
      if (states[type] === "working") write(sessionID, { type: "reply" });
      if (type !== "session.status") return report(states[type]);

      if (status.type === "idle") {
        if (busy.delete(sessionID)) write(sessionID, { type: "end" });
      } else if (!busy.has(sessionID)) {
        busy.add(sessionID);
        write(sessionID, { type: "begin" });
      } else {
        write(sessionID, status.type === "retry" ? { type: "retry", until: status.next } : { type: "step" });
      }
      report(busy.size > 0 ? "working" : "idle");
    },
  };
};

// What each event of opencode 2 becomes in the transcript.
const entries = {
  "session.execution.started": () => ({ type: "begin" }),
  "session.execution.succeeded": () => ({ type: "end" }),
  "session.execution.interrupted": () => ({ type: "end", stopped: true }),
  "session.execution.failed": () => ({ type: "error" }),
  "session.step.started": () => ({ type: "step" }),
  "session.step.ended": ({ tokens }) => ({ type: "usage", tokens }),
  "session.step.failed": ({ tokens }) => ({ type: "usage", tokens }),
  "session.text.ended": ({ text }) => ({ type: "text", text }),
  "session.retry.scheduled": ({ at }) => ({ type: "retry", until: at }),
  "permission.asked": ({ resources }) => ({ type: "ask", text: resources?.join("\n") }),
  "permission.replied": () => ({ type: "reply" }),
};

// opencode 2 may run this in a service that all panes share. It therefore reports nothing,
// and takes only the sessions of its own folder.
const setup = async (context) => {
  const { directory } = context.location;
  if (loaded.has(directory)) return;
  loaded.add(directory);

  const parents = new Map();
  const write = transcriber(2, directory, parents);
  const stop = new AbortController();
  const follow = async () => {
    for await (const { type, data, created } of context.event.subscribe({ signal: stop.signal })) {
      if (!entries[type]) continue;
      const session = await context.session.get({ sessionID: data.sessionID }).catch(() => undefined);
      if (session?.location.directory !== directory) continue;
      parents.set(data.sessionID, session.parentID);
      write(data.sessionID, { timestamp: new Date(created), ...entries[type](data) });
    }
  };
  follow().catch(() => {});
  return () => {
    loaded.delete(directory);
    stop.abort();
  };
};

export default { id: "iw", server, setup };

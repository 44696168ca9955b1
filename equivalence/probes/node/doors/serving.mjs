// The loop that serves the parent's requests to one door.
import { setTimeout as sleep } from "node:timers/promises";
import { ask } from "../channel.mjs";
import { openApp, watchFrameworks } from "./apps.mjs";
import { outcomeOfRuns, watchGraphCalls } from "./graph_calls.mjs";
import { openHandlers } from "./handlers.mjs";
import { pauseInStubbedTools } from "./pauses.mjs";

const NO_ANSWER = { status: 500, headers: [], body: "", error: "", controls: [] };
const SETTLE_MS = 20;
/** How long a handler has to answer after an error that nothing caught. */
const AFTER_ERROR_MS = 500;

/** Opens the door, and answers requests until the parent has no more. */
export async function serveDoor(door) {
  watchGraphCalls();
  pauseInStubbedTools(door.pause_text, door.real_tools);
  watchFrameworks();
  // A client that connects in the background must not end the service.
  const errors = new EventTarget();
  for (const name of ["uncaughtException", "unhandledRejection"]) {
    process.on(name, (error) => errors.dispatchEvent(Object.assign(new Event("error"), { error })));
  }
  const client = await (door.kind === "handlers" ? openHandlers(door) : openApp(door.files, errors));
  let reply = await ask({ type: "door_opened", routes: client.routes });
  while (reply.request) {
    const answer = await Promise.race([client.send(reply.request), uncaughtError(errors)]).catch((error) => ({
      error: `${error?.name}: ${String(error?.message).slice(0, 300)}`,
    }));
    await sleep(SETTLE_MS); // The handler may have left the run going.
    reply = await ask({ type: "door_answered", ...NO_ANSWER, ...answer, ...(await outcomeOfRuns()) });
  }
}

/** Rejects after the next uncaught error. Express 4 never answers when an async handler throws. */
function uncaughtError(errors) {
  return new Promise((_resolve, reject) => {
    const onError = ({ error }) => error?.code !== "ECONNREFUSED" && setTimeout(reject, AFTER_ERROR_MS, error);
    errors.addEventListener("error", onError, { once: true });
  });
}

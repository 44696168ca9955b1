// Asks the parent whether each tool runs, or what it returns instead.
import { ask, send } from "./channel.mjs";
import { isOwn } from "./inspect.mjs";
import { bodyOf, isClass, reachable } from "./reach.mjs";
import { app, currentStack, found, wrapMethod } from "./state.mjs";

const jumping = new WeakMap();

/** Whether the tool is a handoff of some kind, which must run for real to have its effect. */
export function movesControl(tool) {
  if (!jumping.has(tool)) {
    const functions = [bodyOf(tool), ...reachable(tool, { intoTools: false }).filter((fn) => isOwn(fn) && !isClass(fn))];
    jumping.set(tool, functions.some((fn) => /\.PARENT\b|__parent__/.test(fn)));
  }
  return jumping.get(tool);
}

function reported(name, result) {
  const content = result?.content ?? result;
  const text = typeof content === "string" ? content : JSON.stringify(content);
  send({ type: "result", stack: currentStack(), name, text: text ?? "" });
  return result;
}

export function scriptTools(Tool, method) {
  wrapMethod(Tool, method, async function (original, input, config, ...rest) {
    const id = config?.toolCall?.id ?? (input?.type === "tool_call" ? input.id : undefined);
    const event = { type: "tool", name: this.name, control: movesControl(this), call_id: id ?? null };
    const reply = app.run ? await ask(event) : { content: "A scripted result." };
    if (reply.report) return reported(this.name, await original(input, config, ...rest));
    if (reply.real) return original(input, config, ...rest);
    if (reply.raise) throw new Error(reply.text);
    return id ? new found.ToolMessage({ name: this.name, tool_call_id: id, content: reply.content }) : reply.content;
  });
}

// Asks the parent whether each tool runs, or what it returns instead.
import { ask } from "./channel.mjs";
import { app, found, wrapMethod } from "./state.mjs";

export const HANDOFF_PREFIX = "transfer_to_";
const bodies = new WeakMap();

/** `tool()` hides the function that it is given inside one of its own. */
export function rememberBodies(makeTool) {
  return (body, ...rest) => {
    const tool = makeTool(body, ...rest);
    bodies.set(tool, body);
    return tool;
  };
}

export const jumpsToParent = (tool) => /\.PARENT\b|__parent__/.test(bodies.get(tool) ?? tool.func ?? tool._call);
export const movesControl = (tool) => jumpsToParent(tool) || tool.name.startsWith(HANDOFF_PREFIX);

export function scriptTools(Tool, method) {
  wrapMethod(Tool, method, async function (original, input, config, ...rest) {
    const id = config?.toolCall?.id ?? (input?.type === "tool_call" ? input.id : undefined);
    const event = { type: "tool", name: this.name, control: movesControl(this), call_id: id ?? null };
    const reply = app.run ? await ask(event) : { content: "A scripted result." };
    if (reply.real) return original(input, config, ...rest);
    if (reply.raise) throw new Error(reply.text);
    return id ? new found.ToolMessage({ name: this.name, tool_call_id: id, content: reply.content }) : reply.content;
  });
}

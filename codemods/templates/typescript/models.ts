import { RunnableBinding } from "@langchain/core/runnables";

/** createAgent binds the tools itself and refuses a model that has some. Other bound settings stay. */
export function withoutTools<Model>(model: Model): Model {
  if (!RunnableBinding.isRunnableBinding(model)) return model;
  const config: Record<string, unknown> = { ...model.config };
  const kwargs: Record<string, unknown> = { ...model.kwargs };
  if (!config.tools && !kwargs.tools) return model;
  delete config.tools;
  delete kwargs.tools;
  return new RunnableBinding({ bound: model.bound, config, kwargs, configFactories: model.configFactories }) as Model;
}

/** OpenAI models are told to call one tool at a time, so that workers take turns. */
export function oneCallAtATime(model: any): object | undefined {
  const isOpenAI = model.bindTools?.length > 1 && model.getName() === "ChatOpenAI";
  return isOpenAI ? { parallel_tool_calls: false } : undefined;
}

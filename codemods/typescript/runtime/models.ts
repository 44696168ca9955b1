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

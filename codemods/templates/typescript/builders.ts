import type { AnnotationRoot, BaseChannel, MessagesAnnotation, StateGraph } from "@langchain/langgraph";

/** A builder whose graphs take and return the state of `Root`. */
export type TeamBuilder<Root extends AnnotationRoot<any> = AnnotationRoot<any>> = StateGraph<
  Root["spec"],
  Root["State"],
  Root["Update"],
  string,
  Root["spec"],
  Root["spec"]
>;

/** Messages, and keys that only a run would tell. */
export type OpenState = AnnotationRoot<typeof MessagesAnnotation.spec & Record<string, BaseChannel<any, any>>>;

/** An agent's builder, typed by its state. createAgent cannot tell the keys of `agentState`. */
export function builderOf<Root extends AnnotationRoot<any> = OpenState>(agent: { graph: any }): TeamBuilder<Root> {
  return agent.graph.builder;
}

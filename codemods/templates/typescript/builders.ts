import type {
  AnnotationRoot,
  BaseChannel,
  CompiledStateGraph,
  MessagesAnnotation,
  StateGraph,
} from "@langchain/langgraph";

/** Gives an agent's builder the type of its state, which createAgent cannot infer. */
export function builderOf<Root extends AnyState = OpenState>(agent: {
  graph: { builder: unknown };
}): TeamBuilder<Root> {
  return agent.graph.builder as TeamBuilder<Root>;
}

/** A builder whose graphs take and return the state of `Root`, by default any. */
export type TeamBuilder<Root extends AnyState = Unchecked> = StateGraph<
  Root["spec"],
  Root["State"],
  Root["Update"],
  string,
  Root["spec"],
  Root["spec"]
>;

/** A compiled team, whatever its state. */
export type TeamGraph = CompiledStateGraph<
  Unchecked,
  Unchecked,
  string,
  Unchecked,
  Unchecked
>;

/** A state schema with any keys. */
export type AnyState = AnnotationRoot<Unchecked>;

/** A state schema with messages, and keys that only a run would tell. */
export type OpenState = AnnotationRoot<
  typeof MessagesAnnotation.spec &
    Record<string, BaseChannel<Unchecked, Unchecked>>
>;

/** What the supervisor library left unchecked. Code may rely on that to compile. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Unchecked = any;

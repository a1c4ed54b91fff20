// The tools that an agent is given.
import type { Activation } from '../graph/tokens.js';
import type { AccessPath } from '../ir/language.js';
import type { Call } from '../ir/nodes.js';
import { MAX_HANDLER_NESTING } from '../limits.js';
import { FRAMEWORKS, HANDLER_KEYS, type Framework } from '../models/frameworks.js';
import type { Evaluator } from '../values/evaluator.js';
import { valuesOf } from '../values/slots.js';
import { slotsOf } from '../values/slots.js';
import { elementsOf, membersOf } from '../values/members.js';
import type { Frame } from '../values/frames.js';
import { isText, type Value } from '../values/values.js';

export interface Tools {
  handlers: Activation[];
  /** Tools that are given by name. */
  names: string[];
  /** The calls that made agents into tools. */
  agents: Call[];
}

/** The activations of the functions among some values. */
export function functionsIn({ graph }: Evaluator, values: Value[]): Activation[] {
  return values.flatMap((value) => {
    if (value.kind !== 'function') return [];
    const own = [...value.token.copies.values()].filter(({ isLive }) => isLive);
    return own.length > 0 ? own : graph.activationsOf(value.fn);
  });
}

export function frameworkOf({ module }: AccessPath): Framework | undefined {
  return FRAMEWORKS.find(({ modules }) => modules.test(module));
}

export function argumentValues(ev: Evaluator, call: Call, frame: Frame): Value[] {
  return slotsOf(call.args, frame).flatMap((slot) => valuesOf(ev, slot));
}

/** The handlers of a tool, from the arguments that define it or from the object that it is. */
export function handlersOf(ev: Evaluator, parts: Value[]): Activation[] {
  const owners = parts.filter(({ kind }) => kind === 'object' || kind === 'instance');
  return functionsIn(ev, [...parts, ...HANDLER_KEYS.flatMap((key) => membersOf(ev, owners, key))]);
}

/** Reads a list or record of tools. With `wanted`, only the handlers of the tools that it names. */
export function toolsIn(ev: Evaluator, values: Value[], wanted?: (name: string) => boolean): Tools {
  const tools: Tools = { handlers: [], names: [], agents: [] };
  const visit = (value: Value, depth: number): void => {
    if (depth > MAX_HANDLER_NESTING) return;
    if (isText(value)) tools.names.push(value.value);
    let inner: Value[] = [];
    if (value.kind === 'external' && value.made && value.name.endsWith('()')) {
      const { call, frame, callee } = value.made;
      const parts = argumentValues(ev, call, frame);
      const framework = frameworkOf(callee);
      if (framework?.asTool?.test(callee.name)) tools.agents.push(call);
      else if (!framework?.tool.test(callee.name))
        inner = membersOf(
          ev,
          parts.filter(({ kind }) => kind === 'object'),
          'tools',
        );
      else if (
        !wanted ||
        parts
          .filter(isText)
          .slice(0, 1)
          .some((name) => wanted(name.value))
      )
        tools.handlers.push(...handlersOf(ev, parts));
    } else if (value.kind === 'object' || value.kind === 'list' || value.kind === 'instance') {
      const own = value.kind === 'list' ? [] : handlersOf(ev, [value]);
      tools.handlers.push(...own);
      if (own.length === 0) inner = elementsOf(ev, value);
    } else if (value.kind === 'function' && !wanted) {
      tools.handlers.push(...functionsIn(ev, [value]));
    }
    for (const each of inner) visit(each, depth + 1);
  };
  for (const value of values) visit(value, 0);
  return tools;
}

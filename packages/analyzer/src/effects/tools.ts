// The tools that an agent is given.
import type { Activation } from '../graph/tokens.js';
import type { Call } from '../ir/nodes.js';
import { MAX_HANDLER_NESTING, MAX_SPREADS } from '../limits.js';
import { addNew } from '../maps.js';
import type { Keeps } from '../models/frameworks/framework.js';
import { frameworkOf } from '../models/frameworks/index.js';
import { HANDLER_KEYS, NAME_KEYS, TOOL_MAKER, VAGUE_HANDLER_KEYS } from '../models/tools.js';
import type { Evaluator } from '../values/evaluator.js';
import { elementsOf, membersOf, namesOf } from '../values/members.js';
import { argumentValues, functionsIn, valuesOf } from '../values/slots.js';
import { GAVE_UP, isOpaque, isText, type ObjectValue, type Value } from '../values/values.js';

export interface Tools {
  /** Each handler, and its tool's name where that is known. */
  handlers: Map<Activation, string | undefined>;
  /** The calls that made agents into tools. */
  agents: Call[];
  /** It may hold more than can be seen. */
  isOpen: boolean;
}

interface Wanted {
  keeps?: Keeps;
  /** Whether to look only into what holds a function that leads to a site. */
  leadsToSite?: boolean;
}

const ownersAmong = (values: Value[]): Value[] => values.filter(({ kind }) => kind === 'object' || kind === 'instance');

/** From the arguments that define a tool, or from the object that it is. */
function nameIn(ev: Evaluator, parts: Value[]): string | undefined {
  const given = [...NAME_KEYS.flatMap((key) => membersOf(ev, ownersAmong(parts), key)), ...parts];
  return given.find(isText)?.value;
}

export function handlersOf(ev: Evaluator, parts: Value[]): Activation[] {
  const under = (keys: string[]): Activation[] =>
    functionsIn(
      ev,
      keys.flatMap((key) => membersOf(ev, ownersAmong(parts), key)),
    );
  const plain = [...functionsIn(ev, parts), ...under(HANDLER_KEYS)];
  return plain.length === 0 && nameIn(ev, ownersAmong(parts)) !== undefined ? under(VAGUE_HANDLER_KEYS) : plain;
}

/** Reads a tool, or a list or record of them. A bare function is a handler too. */
export function toolsIn(ev: Evaluator, values: Value[], { keeps, leadsToSite }: Wanted = {}): Tools {
  const tools: Tools = { handlers: new Map(), agents: [], isOpen: false };
  const add = (handlers: Activation[], name: string | undefined): boolean => {
    if (name === undefined || keeps?.(name) !== false) for (const each of handlers) tools.handlers.set(each, name);
    return handlers.length > 0;
  };
  const seen = new Set<Value>();
  const visit = (held: Value[], key: string | undefined, depth: number): void => {
    // A package's result also stands for the function that it was handed, which has no name of its own.
    const isMade = held.some((value) => value.kind === 'external' && value.made);
    for (const value of depth > MAX_HANDLER_NESTING ? [] : held) {
      const isPassive = 'token' in value && value.token?.isActive === false && !value.token.isExposed;
      if (!addNew(seen, value) || (leadsToSite && isPassive)) continue;
      if (value.kind === 'external' && value.made && value.name.endsWith('()')) {
        const { call, frame, callee } = value.made;
        const parts = argumentValues(ev, call, frame);
        const own = TOOL_MAKER.test(callee.name) || key !== undefined ? parts : ownersAmong(parts);
        if (frameworkOf(callee)?.asTool?.callee.test(callee.name)) tools.agents.push(call);
        else if (!add(handlersOf(ev, own), nameIn(ev, parts) ?? key))
          visit([...membersOf(ev, ownersAmong(parts), 'tools'), ...parts.filter(isList)], undefined, depth + 1);
      } else if (value.kind === 'list') {
        visit(elementsOf(ev, value), undefined, depth + 1);
      } else if (value.kind === 'function') {
        if (!isMade && value.fn.owner?.construct !== value.fn) add(functionsIn(ev, [value]), key);
      } else if (isOpaque(value)) {
        tools.isOpen ||= value.kind !== 'external';
      } else if (value.kind === 'instance' || value.kind === 'object') {
        const name = nameIn(ev, [value]) ?? key;
        if (add(handlersOf(ev, [value]), name)) continue;
        if (value.kind === 'instance') visit(membersOf(ev, [value], 'tools'), undefined, depth + 1);
        else for (const [own, inner] of entriesIn(ev, value)) visit(inner, own, depth + 1);
      }
    }
  };
  visit(values, undefined, 0);
  return tools;
}

/** What a record holds under each key. Under no key lies what a computed key or a hidden spread may bring. */
function entriesIn(ev: Evaluator, record: ObjectValue): [string | undefined, Value[]][] {
  const names = new Set<string>();
  const others: Value[] = [];
  const objects = new Set<Value>([record]);
  for (const object of objects) {
    if (object.kind !== 'object') others.push(object);
    if (object.kind !== 'object') continue;
    if (object.base) objects.add(object.base);
    for (const part of object.parts) {
      const own = typeof part.key === 'object' ? namesOf(ev.evaluate(part.key, part.frame)) : part.key;
      if (own !== undefined) for (const name of [own].flat()) names.add(name);
      else if (part.key) others.push(...valuesOf(ev, part));
      else for (const inner of objects.size < MAX_SPREADS ? valuesOf(ev, part) : [GAVE_UP]) objects.add(inner);
    }
  }
  const named = [...names].map((name): [string, Value[]] => [name, membersOf(ev, [record], name)]);
  return [...named, [undefined, others]];
}

const isList = ({ kind }: Value): boolean => kind === 'list';

/** The tools in a call's options: under `tools`, at the top or one object down. */
export function toolListsIn(ev: Evaluator, args: Value[]): Value[] {
  const objects = args.filter((value) => value.kind === 'object');
  const inner = objects.flatMap((object) => elementsOf(ev, object)).filter(({ kind }) => kind === 'object');
  const isSpelled = (value: Value): boolean =>
    value.kind === 'object' && value.parts.some(({ key }) => key === 'tools');
  return [...objects, ...inner.filter(isSpelled)].flatMap((holder) =>
    membersOf(ev, [holder], 'tools').filter((list) => !isOpaque(list) || isSpelled(holder)),
  );
}

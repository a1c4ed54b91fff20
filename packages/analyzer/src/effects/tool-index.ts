// Every tool of a project: an object or a class with a name and a handler, or what a call such as `tool()` defines.
import type { CallGraph } from '../graph/call-graph.js';
import type { Activation } from '../graph/tokens.js';
import { literal } from '../ir/implied.js';
import type { Call, Class, Entry, Expr, Fn, SourceFile } from '../ir/nodes.js';
import { calleeName, functionAround, nameOf } from '../ir/queries.js';
import { cached } from '../maps.js';
import {
  ADDING,
  COMMAND_KEYS,
  HANDLER_KEYS,
  NAME_KEYS,
  SCHEMA_KEY,
  TOOL_MAKER,
  VAGUE_HANDLER_KEYS,
} from '../models/tools.js';
import type { Evaluator } from '../values/evaluator.js';
import { isText } from '../values/values.js';
import { hasHole } from '../values/texts.js';

/** A handler as it is written, and the expressions that may give its tool's name. */
interface Definition {
  handler: Expr;
  names: Expr[];
}

const ALL_HANDLER_KEYS: unknown[] = [...HANDLER_KEYS, ...VAGUE_HANDLER_KEYS];
const written = new WeakMap<SourceFile, Definition[]>();

export class ToolIndex {
  readonly #definitions = new Map<Fn, Definition[]>();
  readonly #names = new Map<Fn, Set<string>>();

  constructor(private readonly ev: Evaluator) {
    const { graph } = ev;
    for (const file of graph.files) {
      for (const definition of [...definitionsIn(file), ...classesIn(graph, file)])
        for (const fn of functionsOf(graph, definition.handler))
          cached(this.#definitions, fn, () => []).push(definition);
    }
  }

  get isEmpty(): boolean {
    return this.#definitions.size === 0;
  }

  get handlers(): Fn[] {
    return [...this.#definitions.keys()];
  }

  has(fn: Fn): boolean {
    return this.#definitions.has(fn);
  }

  /** A handler that some agent is given, under the name that it has there. */
  add(fn: Fn, name: string | undefined): void {
    cached(this.#definitions, fn, () => []);
    if (name !== undefined) this.namesOf(fn).add(name);
  }

  namesOf(fn: Fn): Set<string> {
    return cached(this.#names, fn, () => {
      const { ev } = this;
      const values = (this.#definitions.get(fn) ?? []).flatMap(({ names }) =>
        names.flatMap((name) => homesOf(ev.graph, name).flatMap((home) => ev.evaluate(name, ev.frames.closed(home)))),
      );
      return new Set(values.flatMap((value) => (isText(value) && !hasHole(value.value) ? value.value : [])));
    });
  }
}

function homesOf(graph: CallGraph, expr: Expr): Activation[] {
  return graph.activationsOf(expr.kind === 'ref' || expr.kind === 'call' ? expr.fn : functionAround(expr));
}

function functionsOf(graph: CallGraph, handler: Expr): Fn[] {
  if (handler.kind === 'function') return [handler];
  const tokens = homesOf(graph, handler).flatMap((home) => graph.tokensOf(handler, home));
  return [...new Set(tokens.flatMap((token) => (token.kind === 'closure' ? token.fn : [])))];
}

export const definitionsIn = (file: SourceFile): Definition[] => cached(written, file, () => findDefinitions(file));

function findDefinitions({ top, functions, topLevel }: SourceFile): Definition[] {
  const definitions: (Definition | [])[] = [];
  const look = ({ into }: Expr): void => {
    if (into?.kind === 'entry' && ALL_HANDLER_KEYS.includes(into.key)) definitions.push(inObject(into));
  };
  const variables = new Set(topLevel.values());
  for (const fn of [top, ...functions]) {
    look(fn);
    if (fn.into?.kind === 'binding') variables.add(fn.into);
    for (const call of fn.calls) {
      look(call);
      if (call.args.length > 1 && TOOL_MAKER.test(calleeName(call))) definitions.push(inCall(call));
    }
  }
  for (const { refs } of variables) refs.forEach(look);
  return definitions.flat();
}

/** A tool with no name of its own has that of the object which holds it, or else its key there. */
function namesAround(tool: Expr): Expr[] {
  const uses = tool.into?.kind === 'binding' ? tool.into.refs : [tool];
  return uses.flatMap(({ into }) => {
    if (into?.kind !== 'entry' || into.key === undefined) return [];
    const name = into.key === 'tool' && into.owner.entries.find(({ key }) => key === 'name')?.value;
    return name || (typeof into.key === 'string' ? literal(tool, into.key) : into.key);
  });
}

/** As a guardrail or a chat's command is, by its type or by the list that it is written in. */
function isDeclaredOther(object: Expr): boolean {
  const { into, file } = object;
  const list = into?.kind === 'array' ? into.into : undefined;
  const declared =
    file.casts.get(object) ??
    (into?.kind === 'binding' ? into.type : into?.kind === 'exit' ? into.fn.returns : undefined);
  const type = declared?.kind === 'name' ? nameOf(declared.name) : undefined;
  const word = list?.kind === 'entry' && typeof list.key === 'string' ? list.key : type;
  return word !== undefined && !/tool/i.test(word);
}

function inObject({ key, value, owner }: Entry): Definition | [] {
  if (owner.kind === 'class' || (value.kind === 'function' && value.owner)) return [];
  const under = (keys: string[]): Expr[] =>
    owner.entries.flatMap((entry) => (keys.includes(entry.key as string) ? entry.value : []));
  const maker = owner.into?.kind === 'call' ? owner.into : undefined;
  const isMade = maker !== undefined && TOOL_MAKER.test(calleeName(maker));
  const hasSchema = owner.entries.some((entry) => typeof entry.key === 'string' && SCHEMA_KEY.test(entry.key));
  const names = under(NAME_KEYS);
  // A workflow's step or a command has the same shape, and goes to a call of its own.
  const isOther = maker !== undefined && !ADDING.test(calleeName(maker));
  const hasName = under(['name']).length > 0;
  const isShaped = hasSchema
    ? hasName || (!isOther && under(['description']).length > 0)
    : hasName && !isOther && !COMMAND_KEYS.includes(key as string) && !isDeclaredOther(owner);
  if (!isMade && !isShaped) return [];
  return { handler: value, names: names.length > 0 ? names : namesAround(maker ?? owner) };
}

/** `tool(name, description, schema, handler)`, or `tool(handler, { name })`. */
function inCall({ args }: Call): Definition | [] {
  const [first, second] = args;
  const last = args.at(-1);
  const name = second?.kind === 'object' && second.entries.find(({ key }) => key === 'name')?.value;
  if (first && name && (first.kind === 'function' || first.kind === 'ref') && last === second)
    return { handler: first, names: [name] };
  const mayBeHandler = last?.kind === 'function' || last?.kind === 'ref';
  return first && mayBeHandler && args.length > 2 ? { handler: last, names: [first] } : [];
}

function classesIn({ types }: CallGraph, { classes }: SourceFile): Definition[] {
  return classes.flatMap((node) => {
    const methods = node.prototype.entries.filter(({ key }) => ALL_HANDLER_KEYS.includes(key));
    if (methods.length === 0) return [];
    const lineage = types.lineage(node);
    const members = lineage.flatMap(membersOf);
    const hasSchema = members.some(([key]) => SCHEMA_KEY.test(key));
    const isDeclared = lineage.some(({ base, implements: types }) =>
      [base && baseName(base), ...types.map((type) => type.kind === 'name' && nameOf(type.name))].some(
        (name) => typeof name === 'string' && TOOL_MAKER.test(name),
      ),
    );
    const names = members.flatMap(([key, values]) => (/^name$/i.test(key) ? values : []));
    const isDescribed = hasSchema || members.some(([key]) => key === 'description');
    if (!isDeclared && !(names.length > 0 && isDescribed)) return [];
    const handlers = methods.filter(({ key }) => isDeclared || hasSchema || !COMMAND_KEYS.includes(key as string));
    return handlers.slice(0, 1).map(({ value }) => ({ handler: value, names: names.slice(0, 1) }));
  });
}

const baseName = (base: Expr): string => nameOf((base.kind === 'ref' && base.binding.assignments[0]?.value) || base);

/** Its fields, static members and getters, with what they are given. */
function membersOf({ entries, prototype, construct }: Class): [string, Expr[]][] {
  return [...construct.stores, ...entries, ...prototype.entries].flatMap(({ key, value }): [string, Expr[]][] => {
    if (typeof key !== 'string') return [];
    const got = value.kind === 'function' ? value.exits.flatMap((exit) => exit.value ?? []) : [value];
    return [[key.replace(/^get /, ''), got]];
  });
}

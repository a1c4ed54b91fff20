// What a spawn tells its child about itself, and which tools it keeps from it.
import type { Context } from '../effects/context.js';
import type { SpawnReading } from '../effects/spawn.js';
import type { Activation } from '../graph/tokens.js';
import type { Expr, Fn } from '../ir/nodes.js';
import type { Keeps } from '../models/frameworks/framework.js';
import { DENY_LIST, PARENT_KEY, TOOL_LIST } from '../models/tools.js';
import type { Evaluator } from '../values/evaluator.js';
import { knownIn } from '../values/operators.js';
import { hasHole } from '../values/texts.js';
import { constant, isNullish, isText, type Value } from '../values/values.js';
import { View } from '../values/view.js';

/** One thing that a child is given: a constant, a number that each spawn raises, or its parent's id. */
export interface Fact {
  /** An option's key, "env.NAME", a flag with its dashes, or a look-up such as "children.has()". Empty for a bare argument. */
  name: string;
  kind: 'constant' | 'counter' | 'parent';
  values: Value[];
}

export interface Role {
  facts: Fact[];
  /** The handlers of the tools that it does not hold. */
  withheld: Fn[];
  /** For a child that loads the project again: the methods whose callbacks it never runs, and its command line. */
  reloads?: { commands: RegExp | undefined; words?: string[] };
  /** For a child that shares code with its parent, all that it may run. */
  code?: ReadonlySet<Activation>;
}

export const NO_ROLE: Role = { facts: [], withheld: [] };

/** `isFiltered` says whether the code that starts the child takes a tool out by its name. */
export function roleOf(
  context: Context,
  reading: SpawnReading,
  isFiltered: Keeps,
  given = reading.payload.given,
): Role {
  const { ev, tools, graph } = context;
  const { commands = [], reloads } = reading;
  const facts = commands.flatMap(flagsIn);
  const lists: View[] = [];
  const read = (view: View, prefix: string, depth: number): void => {
    if (!view.values.some(({ kind }) => kind === 'object')) return;
    // What is switched off is no item, but it says as much about a child.
    const off = view
      .keys()
      .map((key) => view.get(key))
      .filter((each) => each.is(false));
    for (const item of [...view.items(), ...off]) {
      if (item.key === undefined) continue;
      facts.push(...factIn(context, prefix + item.key, item.values));
      if (TOOL_LIST.test(item.key) || DENY_LIST.test(item.key)) lists.push(listIn(ev, item));
      else if (prefix === '' && depth > 0) read(item, item.key === 'env' ? 'env.' : '', depth - 1);
    }
  };
  for (const { slot, role } of given) {
    const view = new View(ev.assuming({ isQuick: role === 'text' }), [slot]);
    if (role === 'process') read(view.get('env'), 'env.', 0);
    else read(view, role === 'env' ? 'env.' : '', 1);
    facts.push(...factIn(context, '', view.values).filter(({ kind }) => kind === 'counter'));
  }
  const words = reloads?.host ? undefined : commands.flat().filter((word) => !hasHole(word));
  const isKept = (name: string): boolean =>
    reloads?.keeps(name) !== false && lists.every((list) => keeps(list, name)) && !isFiltered(name);
  const withheld = tools.handlers.filter((fn) => {
    const names = graph.hot.has(fn) ? [...tools.namesOf(fn)] : [];
    return names.length > 0 && !names.some(isKept);
  });
  return { facts, withheld, reloads: reloads && { commands: reloads.host?.commands, words } };
}

/** A list that a parameter picks from a table may be any of the table's. */
function listIn(ev: Evaluator, { slots, key }: View): View {
  const thorough = ev.assuming({ isThorough: true });
  const own = new View(thorough, slots, undefined, key);
  if (!own.values.some(({ kind }) => kind === 'open')) return own;
  const closed = slots.map(({ expr, frame }) => ({ expr, frame: ev.frames.closed(frame.activation) }));
  return new View(thorough, closed, undefined, key);
}

/** A deny list, a list of nothing but names, or a record that switches tools off. */
function keeps(list: View, name: string): boolean {
  const names = list.texts();
  if (DENY_LIST.test(list.key ?? '')) return !names.includes(name);
  const isNames = names.length > 0 && list.items().every(({ values }) => knownIn(values) !== undefined);
  return isNames ? names.includes(name) || names.includes('*') : !list.get(name).is(false);
}

function factIn({ ev }: Context, name: string, given: Value[]): Fact[] {
  const values = given.filter((value) => !isNullish(value));
  const behind = values.flatMap((value) => (isText(value) ? [...ev.texts.valuesBehind([value.value])] : value));
  const steps = behind.filter((value) => value.kind === 'unknown' && value.source && isStep(value.source.expr));
  if (steps.length > 0) return [{ name, kind: 'counter', values: steps }];
  if (knownIn(values)) return [{ name, kind: 'constant', values }];
  return values.length > 0 && PARENT_KEY.test(name) ? [{ name, kind: 'parent', values: [constant('parent')] }] : [];
}

/** One more than what came from the parent. A loop's counter and a list's length say nothing of the depth. */
function isStep(expr: Expr): boolean {
  if (expr.kind !== 'operation' || expr.operator !== '+') return false;
  const isCount = (part: Expr): boolean =>
    (part.kind === 'member' && /^(?:length|size)$/.test(part.name)) ||
    (part.kind === 'ref' && part.loop?.counter?.binding === part.binding);
  return expr.operands.some((each) => each.kind === 'literal' && each.value === 1) && !expr.operands.some(isCount);
}

/** A flag is there, and to the program's own parser it is an option. */
function flagsIn(words: string[]): Fact[] {
  return words.flatMap((word, at) => {
    const [, flag, attached] = /^--([a-z][\w-]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag === undefined) return [];
    const next = words[at + 1];
    const values = [constant(attached ?? (next === undefined || next.startsWith('-') ? true : next))];
    const option = flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
    const present: Fact = { name: `--${flag}`, kind: 'constant', values: [constant(true)] };
    return knownIn(values) ? [present, { name: option, kind: 'constant', values }] : present;
  });
}

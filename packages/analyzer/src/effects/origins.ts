// A cheap look at all that callers ever pass for a parameter, to spare most of the readings that `lift` would make.
import { valuesOf } from '../values/context.js';
import { itemAt, slotsOf } from '../values/lists.js';
import { elementsOf, inside, memberOf } from '../values/members.js';
import { distinct, isText, UNKNOWN, type Open, type Slot, type Value } from '../values/values.js';
import { cached } from '../maps.js';
import type { Fn } from '../ir/nodes.js';
import type { Context } from './context.js';

/** In rising order: nothing of interest, something that cannot be seen, something of interest. */
export const Origin = { harmless: 0, unknown: 1, relevant: 2 } as const;
export type Origin = (typeof Origin)[keyof typeof Origin];

/** Judges one value that is not a parameter, and names the parameters that are inside it. */
export type Classifier = (value: Value, slot: Slot) => { origin: Origin; open?: Open[] };

const MAX_CALLERS_DEEP = 60;
/** A property of a property, or a method's result, is as a rule part of a service object that goes everywhere. */
const MAX_REMOTE_STEPS = 4;
const MAX_PATH = 3;

export class Origins {
  readonly #known = new Map<Fn, Map<string, Origin>>();
  readonly #tentative: [Map<string, Origin>, string][] = [];
  readonly #leanedOn = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly classify: Classifier,
  ) {}

  of(open: Open, depth = 0, remoteSteps = 0): Origin {
    const known = cached(this.#known, open.fn, () => new Map<string, Origin>());
    const key = `${open.index} ${open.path.join('.')}`;
    let origin = known.get(key);
    if (origin === Origin.harmless) this.#leanedOn.add(`${open.fn.start} ${key}`);
    if (origin !== undefined) return origin;
    // The longer way decides, and says so if it cannot.
    if (depth > MAX_CALLERS_DEEP) return Origin.relevant;
    if (remoteSteps > MAX_REMOTE_STEPS || isBuried(open)) return Origin.unknown;
    known.set(key, Origin.harmless);
    const mark = this.#tentative.push([known, key]);
    origin = this.#search(open, depth + 1, remoteSteps + Number(open.path.length > 1));
    // What was judged meanwhile may have leaned on this one, in a recursion, while it still looked harmless.
    if (origin === Origin.relevant && this.#leanedOn.has(`${open.fn.start} ${key}`)) {
      for (const [results, stale] of this.#tentative.splice(mark))
        if (results.get(stale) !== Origin.relevant) results.delete(stale);
    }
    known.set(key, origin);
    return origin;
  }

  #search({ fn, index, path }: Open, depth: number, remoteSteps: number): Origin {
    const { ev, graph } = this.context;
    const edges = graph.callersOf(fn);
    const isRest = fn.params[index]?.assignments.some(({ value }) => value.kind === 'param' && value.isRest);
    let worst: Origin = edges.length > 0 ? Origin.harmless : Origin.unknown;
    for (const { args } of edges) {
      const slots = slotsOf(args ?? [], ev.base);
      const slot = itemAt(ev, slots, index);
      if (!args) worst = Origin.unknown;
      if (!slot) continue;
      const whole: Value[] = isRest ? [{ kind: 'list', items: slots.slice(index) }] : valuesOf(ev, slot);
      for (const value of path.reduce(
        (values, step) => distinct(values.flatMap((each) => this.#step(each, step))),
        whole,
      )) {
        const { origin, open = [] } =
          value.kind === 'open' ? { origin: Origin.harmless, open: [value] } : this.classify(value, slot);
        for (const each of [
          origin,
          ...(origin === Origin.relevant ? [] : open).map((inner) => this.of(inner, depth, remoteSteps)),
        ]) {
          if (each === Origin.relevant) return each;
          if (each > worst) worst = each;
        }
      }
    }
    return worst;
  }

  #step(value: Value, step: string): Value[] {
    const { ev } = this.context;
    if (value.kind === 'open') return [inside(value, step)];
    if (step === '[]') return elementsOf(ev, value);
    if (step !== '()') return memberOf(ev, value, step);
    return value.kind === 'function' ? ev.invoke(value, undefined, ev.base) : [UNKNOWN];
  }
}

/** Deep inside a parameter, and past a list or a call there, lies a program's data and not its settings. */
function isBuried({ path }: Open): boolean {
  const turns = path.slice(0, -1).filter((step) => step === '[]' || step === '()').length;
  return path.length + turns > MAX_PATH;
}

const shared = new WeakMap<Context, Map<unknown, Origins>>();

/** One for each purpose and analysis, so that all sites share what it has learnt. */
export function originsFor(context: Context, purpose: unknown, classifier: () => Classifier): Origins {
  const byPurpose = cached(shared, context, () => new Map<unknown, Origins>());
  return cached(byPurpose, purpose, () => new Origins(context, classifier()));
}

/** For parameters that end up in a path or a command: `matters` tells by a piece of text. */
export function byText(
  { ev }: Context,
  matters: (text: string) => boolean,
  isVague: (text: string) => boolean,
): Classifier {
  return (first) => {
    const values = new Set([first]);
    const open: Open[] = [];
    for (const value of values) {
      if (value.kind === 'open') open.push(value);
      else if (value.kind === 'list') for (const element of elementsOf(ev, value)) values.add(element);
      else if (value.kind === 'label' ? value.label === 'memory' : isText(value) && matters(value.value))
        return { origin: Origin.relevant };
      else if (isText(value))
        for (const hole of ev.texts.holesIn(value.value)) for (const inner of hole.values) values.add(inner);
    }
    const isUnknown = isText(first)
      ? isVague(first.value) && open.length === 0
      : first.kind === 'unknown' || (first.kind === 'external' && first.name !== 'execPath');
    return { origin: isUnknown ? Origin.unknown : Origin.harmless, open };
  };
}

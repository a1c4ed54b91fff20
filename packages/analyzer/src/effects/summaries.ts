// A function's summary of a spawn or a write: what is known of it there, with holes for the function's parameters.
// While a hole could change the verdict, the function is a wrapper, and each of its callers gets a summary too.
import type { Activation, Edge, Invocation } from '../graph/tokens.js';
import type { Call } from '../ir/nodes.js';
import { MAX_WRAPPER_CALLS, MAX_WRAPPERS } from '../limits.js';
import { cached } from '../maps.js';
import { isWithin, type Frame, type Frames, type Holes } from '../values/frames.js';
import type { Open } from '../values/values.js';
import type { Context } from './context.js';

export interface Reading {
  /** The holes that could still change it. */
  open: Open[];
  /** Two readings with the same key and the same holes fare the same with any caller. */
  key: string;
}

/** The calls that lead from an activation down to a spawn or a write. */
export interface Route {
  /** The first of them, and the route from its callee. The function of the spawn or the write has neither. */
  edge: Edge | undefined;
  parent: Route | undefined;
  /** Other routes from the same activation, which share this one's callers. */
  repeats: Route[];
}

export interface Summary<R extends Reading> extends Route {
  activation: Activation;
  /** The edges of the route, innermost first. */
  stack: Edge[];
  /** The outermost call that is written out: the one that supplies what this summary adds. */
  call: Call;
  reading: R;
  parent: Summary<R> | undefined;
  children: Summary<R>[];
  /** Its callers are read under an equal summary. */
  isRepeat: boolean;
}

export type Reader<R> = (frame: Frame, top: Call) => R;

export function summarise<R extends Reading>(
  context: Context,
  { call, activation }: Invocation,
  read: Reader<R>,
  { holes = 'arguments', follows }: { holes?: Holes; follows?: (edge: Edge) => boolean } = {},
): Summary<R> {
  const { frames } = context.ev;
  const summaryAt = (edge?: Edge, parent?: Summary<R>, around?: Activation): Summary<R> => {
    const stack = edge && parent ? [...parent.stack, edge] : [];
    const top = edge?.kind === 'call' && edge.site.kind === 'call' ? edge.site : (parent?.call ?? call);
    const from = edge?.from ?? activation;
    // With no caller to supply a receiver, any will do.
    const frame = frames.under(
      activation,
      stack,
      frames.callersOf(from).length > 0 ? holes : 'arguments',
      holes,
      around,
    );
    return {
      activation: from,
      edge,
      stack,
      call: top,
      reading: read(frame, top),
      parent,
      children: [],
      repeats: [],
      isRepeat: false,
    };
  };
  const root = summaryAt();
  const known = new Map<Activation, Map<string, Summary<R>>>();
  const summaries = [root];
  for (const summary of summaries) {
    const { open, key } = summary.reading;
    if (open.length === 0) continue;
    const byKey = cached(known, summary.activation, () => new Map<string, Summary<R>>());
    const holeKeys = [...new Set(open.map(({ fn, index, path }) => [fn.start, index, ...path].join()))].sort();
    const first = cached(byKey, `${key} ${holeKeys.join(' ')}`, () => summary);
    const isRecursion = summary.stack.filter(({ to }) => to === summary.activation).length > 1;
    summary.isRepeat = first !== summary || isRecursion;
    if (first !== summary) first.repeats.push(summary);
    if (summary.isRepeat) continue;
    context.graph.wrappers.add(summary.activation.fn);
    if (context.graph.pointsTo.isBlurred(summary.activation.fn)) context.wanted.active.add(summary.activation.fn);
    if (summary.stack.length >= MAX_WRAPPERS || summaries.length > MAX_WRAPPER_CALLS) {
      context.cannotTell(call, 'Its arguments come through more wrappers than the analyzer follows.');
      continue;
    }
    const callers = frames
      .callersOf(summary.activation)
      .filter((edge) => edge.kind !== 'import' && follows?.(edge) !== false);
    // A callback's holes are those of the function that hands it to a helper, so the way back there is the one to take.
    const around = open
      .map((hole) => hole.activation)
      .find((each) => each !== summary.activation && isHandedOutBy(each, summary));
    const back = around ? callers.filter(({ from }) => leadsBackTo(frames, from, around)) : [];
    for (const edge of back.length > 0 ? back : callers) {
      const child = summaryAt(edge, summary, back.length > 0 ? around : undefined);
      summary.children.push(child);
      summaries.push(child);
    }
  }
  return root;
}

/** Whether one of a summary's functions is written in a call that an activation makes. */
function isHandedOutBy(outer: Activation, { activation, stack }: Summary<Reading>): boolean {
  const isInline = (inner: Activation): boolean =>
    inner !== outer && inner.fn.into?.kind === 'call' && isWithin(inner, outer);
  return isInline(activation) || stack.some(({ to }) => isInline(to));
}

function leadsBackTo(frames: Frames, start: Activation, outer: Activation): boolean {
  const reached = new Set([start]);
  for (const activation of reached) {
    if (isWithin(activation, outer)) return true;
    const callers = frames.callersOf(activation);
    if (callers.some(({ from }) => isWithin(from, outer))) return true;
    if (reached.size < MAX_WRAPPERS) for (const { from } of callers) reached.add(from);
  }
  return false;
}

export function descendants<R extends Reading>(root: Summary<R>): Summary<R>[] {
  const summaries = [root];
  for (const { children } of summaries) for (const child of children) summaries.push(child);
  return summaries;
}

/** The summary and those that it was read from, outermost caller first. */
export function ancestry<R extends Reading>(summary: Summary<R>): Summary<R>[] {
  const summaries = [summary];
  for (const { parent } of summaries) if (parent) summaries.push(parent);
  return summaries;
}

export const DIRECT: Route = { edge: undefined, parent: undefined, repeats: [] };

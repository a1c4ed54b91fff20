// Reading a call again for each of its callers, for as long as the reading depends on them.
import type { Call, Fn } from '../ir/nodes.js';

import {
  extend,
  framesOf,
  isDecidedByCallers,
  mayShareReceiver,
  NO_CALLERS,
  topOf,
  type Edge,
  type Trace,
} from '../graph/trace.js';
import type { Frame, Open } from '../values/values.js';
import { addNew } from '../maps.js';
import type { Context } from './context.js';

const MAX_WRAPPERS = 40;

const MAX_SIDES = 2;
const MAX_READINGS = 20_000;

export interface Reading {
  /** The parameters that could still change it. */
  open: Open[];

  /** Two readings with the same gist fare the same with any caller. */
  gist: string;
}

export interface Lifted<R extends Reading> {
  trace: Trace;
  /** The outermost call that was written out: the one that supplies what this reading adds. */
  call: Call;
  reading: R;
  parent: Lifted<R> | undefined;
  children: Lifted<R>[];
  /** Its callers were read under another node with the same gist, or it is a recursion. */
  isRepeat: boolean;
}

export type Reader<R> = (frame: Frame, top: Call) => R;

export function lift<R extends Reading>(
  context: Context,
  call: Call,
  read: Reader<R>,
  follows?: (edge: Edge) => boolean,
): Lifted<R> {
  const nodeAt = (trace: Trace, parent?: Lifted<R>): Lifted<R> => {
    const written = trace.stack.findLast(({ kind }) => kind === 'call')?.site;
    const top = written?.kind === 'call' ? written : call;
    return {
      trace,
      call: top,
      reading: read(framesOf(context.ev, trace)[0], top),
      parent,
      children: [],
      isRepeat: false,
    };
  };
  const root = nodeAt(NO_CALLERS);
  const asked = new Map<Fn, Set<string>>();
  const nodes = [root];
  for (const node of nodes) {
    const { trace, reading } = node;
    const { open } = reading;
    const step = open.length > 0 ? nextStep(context, call, trace, open) : undefined;
    if (!step) continue;
    const gists = asked.get(step.fn) ?? new Set<string>();
    asked.set(step.fn, gists);
    const gist = `${reading.gist} ${open.map(({ fn, index, path }) => [fn.start, index, ...path].join()).join(' ')}`;
    const times = step.onStack ? trace.stack.filter(({ target }) => target === step.fn).length : 0;
    // A wrapper that is applied twice puts its closure on the stack twice, with no recursion.
    const isRewrapped = times === 1 && step.fn.into?.kind === 'exit';
    node.isRepeat = (!addNew(gists, gist) || times > 0) && !isRewrapped;
    if (node.isRepeat) continue;
    if (trace.stack.length + trace.sides.length >= MAX_WRAPPERS || nodes.length > MAX_READINGS) {
      context.cannotTell(call, 'Its arguments come through more wrappers than the analyzer follows.');
      continue;
    }
    for (const edge of step.edges) {
      if (step.onStack && follows?.(edge) === false) continue;
      const child = nodeAt(extend(trace, edge, step.onStack), node);
      node.children.push(child);
      nodes.push(child);
    }
  }
  return root;
}

/** Up the stack while a caller may supply the value. Otherwise aside, to the constructor or setter that does. */
function nextStep(
  { ev, graph }: Context,
  call: Call,
  trace: Trace,
  open: Open[],
): { fn: Fn; edges: Edge[]; onStack: boolean } | undefined {
  const top = topOf(call.fn, trace);
  if (open.some(({ fn }) => isDecidedByCallers(ev, fn, top, trace))) {
    const edges = graph.callersOf(top);
    if (edges.length > 0) return { fn: top, edges, onStack: true };
  }
  for (const { fn } of trace.sides.length < MAX_SIDES ? open : []) {
    const isBound = [...trace.stack, ...trace.sides].some(({ target }) => target === fn);
    const edges = isBound ? [] : graph.callersOf(fn).filter((edge) => mayShareReceiver(ev, edge, trace));
    if (edges.length > 0) return { fn, edges, onStack: false };
  }
  return undefined;
}

export function descendants<R extends Reading>(root: Lifted<R>): Lifted<R>[] {
  const nodes = [root];
  for (const node of nodes) for (const child of node.children) nodes.push(child);
  return nodes;
}

/** The node and those that it was read from, outermost caller first. */
export function ancestry<R extends Reading>(node: Lifted<R>): Lifted<R>[] {
  const nodes = [node];
  for (const { parent } of nodes) if (parent) nodes.push(parent);
  return nodes;
}

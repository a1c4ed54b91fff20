// Construction, inheritance and the members of instances.
import type { Class } from '../ir/nodes.js';
import { append, cached, gather } from '../maps.js';
import type { Evaluation } from '../values/context.js';
import { slotsOf } from '../values/lists.js';
import { callFrame, isOpaque, UNKNOWN } from '../values/values.js';
import type { ClassValue, Frame, Instance, Slot, Value } from '../values/values.js';

const MAX_ANCESTORS = 50;
const subclassIndexes = new WeakMap<Evaluation, Map<Class, Class[]>>();

export function construct({ node, frame }: ClassValue, args: Slot[] | undefined, caller?: Frame): Instance {
  const instance: Instance = { kind: 'instance', node, construction: undefined, frame };
  instance.construction = callFrame({ fn: node.construct, frame, self: instance }, args, caller);
  return instance;
}

/** The class that a value stands for, when `new` can be applied to it. */
export function asClass(value: Value): ClassValue | undefined {
  if (value.kind === 'class') return value;
  const isConstructor = value.kind === 'function' && value.fn.owner?.construct === value.fn;
  return isConstructor && value.fn.owner ? { kind: 'class', node: value.fn.owner, frame: value.frame } : undefined;
}

export function basesOf(ev: Evaluation, node: Class, frame: Frame): Value[] {
  return node.base ? ev.evaluate(node.base, frame) : [];
}

/** A class and its visible ancestors, nearest first. */
export function lineage(ev: Evaluation, node: Class): Class[] {
  const classes = new Set([node]);
  for (const current of classes) {
    for (const base of basesOf(ev, current, ev.base)) if (base.kind === 'class') classes.add(base.node);
  }
  return [...classes];
}

export function instanceMember(ev: Evaluation, instance: Instance, name: string, skipOwn = false): Value[] {
  const found = declared(ev, instance, name, skipOwn);
  if (instance.construction || skipOwn) return found;
  const overrides = gather(subclassesOf(ev, instance.node), (node) => {
    const binding = node.members.get(name);
    return binding ? ev.held(binding, instance.frame.base) : [];
  });
  return overrides.length > 0 ? [...found, ...overrides] : found;
}

function declared(ev: Evaluation, instance: Instance, name: string, skipOwn: boolean): Value[] {
  const found: Value[] = [];
  let { node } = instance;
  let frame = instance.construction ?? instance.frame;
  for (let height = 0; height < MAX_ANCESTORS; height++) {
    const binding = skipOwn && height === 0 ? undefined : node.members.get(name);
    if (binding) found.push(...ev.held(binding, frame));
    if (found.some((value) => value.kind === 'function')) break;
    const bases = basesOf(ev, node, frame);
    const base = bases.find((value) => value.kind === 'class');
    if (!base) return found.length === 0 && bases.some(isOpaque) ? [{ ...UNKNOWN, name }] : found;
    frame = instance.construction && node.superCall ? superFrame(instance, base, node, frame) : base.frame;
    node = base.node;
  }
  return found;
}

const superFrames = new WeakMap<Frame, Map<Class, Frame>>();

function superFrame(self: Instance, base: ClassValue, node: Class, frame: Frame): Frame {
  const frames = cached(superFrames, frame, () => new Map<Class, Frame>());
  const args = slotsOf(node.superCall?.args ?? [], frame);
  return cached(frames, base.node, () => callFrame({ fn: base.node.construct, frame: base.frame, self }, args));
}

export function staticMember(ev: Evaluation, { node, frame }: ClassValue, name: string): Value[] {
  const binding = lineage(ev, node)
    .find(({ statics }) => statics.has(name))
    ?.statics.get(name);
  return binding ? ev.held(binding, frame) : [];
}

function subclassesOf(ev: Evaluation, node: Class): Class[] {
  let index = subclassIndexes.get(ev);
  if (!index) {
    subclassIndexes.set(ev, (index = new Map<Class, Class[]>()));
    for (const { classes } of ev.codebase.files.values()) {
      for (const subclass of classes) {
        if (subclass.base) for (const ancestor of lineage(ev, subclass).slice(1)) append(index, ancestor, subclass);
      }
    }
  }
  return index.get(node) ?? [];
}

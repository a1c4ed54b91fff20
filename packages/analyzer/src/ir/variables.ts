// Which of a variable's values a use can see.
import type { Assignment, Binding, Ref } from './nodes.js';
import { slotsOf } from '../values/lists.js';
import { isOpaque, type Frame, type Value } from '../values/values.js';

/** An assignment that has certainly happened hides the earlier ones of the same function. */
export function assignmentsSeenBy({ binding, fn, start, loop }: Ref): Assignment[] {
  const { assignments } = binding;
  if (assignments.length < 2 || start < 0) return assignments;
  // A callback that is made after the last assignment sees what the function around it would see there.
  const isSettled = assignments.every((each) => each.fn === binding.fn && each.start <= start);
  const reader = isSettled && binding.fn.parent ? binding.fn : fn;
  const latest = assignments.findLast((each) => each.fn === reader && each.start <= start && start < each.end);
  if (!latest) return assignments;
  const repeats = loop !== undefined && latest.start <= loop.start;
  return assignments.filter(
    (each) => each.fn !== reader || (each.start >= latest.start && (repeats || each.start <= start)),
  );
}

/** The values with the properties and elements that the code adds to them later. */
export function withPatches({ patches, additions }: Binding, values: Value[], frame: Frame): Value[] {
  if (!patches && !additions) return values;
  return values.flatMap((value): Value | Value[] => {
    if (additions && (value.kind === 'list' || value.kind === 'open')) {
      const items = slotsOf(additions, frame);
      // What has an `add` or `set` method need not be a collection, so a parameter stays itself as well.
      return value.kind === 'list' ? { ...value, items: [...value.items, ...items] } : [value, { kind: 'list', items }];
    }
    if (!patches || value.kind === 'constant' || value.kind === 'label' || value.kind === 'list') return value;
    if (value.kind === 'object') return { kind: 'object', entries: patches, frame, base: value, origin: value.origin };
    return isOpaque(value)
      ? { kind: 'object', entries: patches, frame, base: value }
      : [value, { kind: 'object', entries: patches, frame }];
  });
}

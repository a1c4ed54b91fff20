// Whether a spawn carries its depth, and whose duty that is.
import { itemAt, slotsOf } from '../values/slots.js';
import { valuesOf } from '../values/slots.js';
import { membersOf } from '../values/members.js';
import { isText, type Open, type Value } from '../values/values.js';
import type { Spawn } from '../report.js';
import type { Context } from './context.js';
import type { Summary } from './summaries.js';
import { isGivenObject, isTaskText } from './names.js';
import type { Carrier } from './payload.js';
import { dropsDepth } from './registered.js';
import type { SpawnReading, SpawnSite } from './spawn.js';

export type Node = Summary<SpawnReading>;

export interface DepthVerdict {
  /** The reading whose call builds the arguments. */
  node: Node;
  depth: Spawn['depth'];
  reason?: string;
  /** It is given to a spawner of the project, which never hands it on. */
  isDropped?: boolean;
}

export function depthVerdicts(context: Context, { root, invocation }: SpawnSite): DepthVerdict[] {
  const verdicts = verdictsUnder(context, root);
  const isLost = (node: Node): boolean => {
    const { carriers, given } = node.reading.payload;
    const isKey = ({ slot }: Carrier): boolean => slot?.expr.into?.kind === 'entry';
    const holders = invocation.call.args.flatMap((arg, position) => {
      const values = valuesOf(context.ev, given.find(({ slot }) => slot.expr === arg)?.slot);
      const hasKey = (value: Value): boolean =>
        value.kind === 'object' &&
        value.parts.some(({ key }) => typeof key === 'string' && context.depthKey.matches(key));
      return values.some(hasKey) ? position : [];
    });
    const isDropped = (position: number): boolean => dropsDepth(context.graph, context.depthKey, invocation, position);
    return carriers.length === 1 && carriers.every(isKey) && holders.length > 0 && holders.every(isDropped);
  };
  return verdicts.map((verdict) =>
    verdict.depth === 'carried' && !verdict.node.reading.isManaged && isLost(verdict.node)
      ? { ...verdict, depth: 'missing', isDropped: true }
      : verdict,
  );
}

function verdictsUnder(context: Context, node: Node): DepthVerdict[] {
  const { payload, isManaged } = node.reading;
  const duties = payload.open.filter(({ role }) => role !== 'text' && role !== 'term');
  const mayBeOmitted = duties.some(({ role }) => role === 'depth') && node.children.length > 0;
  const isCarried = isManaged === true || (payload.carriers.length > 0 && !payload.isPartial);
  if (node.isRepeat) return [];
  if (isCarried && !mayBeOmitted) return [{ node, depth: 'carried' }];

  const below = node.children.flatMap((child) => verdictsUnder(context, child));
  if (below.length > 0 && below.every(({ depth }) => depth === 'carried')) return below;
  const isPassedOn = duties.some(({ open }) => !node.children.every((child) => suppliesText(context, child, open)));
  if (isPassedOn) return below;
  if (payload.opaque)
    return [
      {
        node,
        depth: 'unknown',
        reason: `${payload.opaque.text} cannot be seen into, so it may or may not carry the depth.`,
      },
    ];
  if (isCarried) return [{ node, depth: 'carried' }];
  if (duties.length > 0 && node.children.length === 0) {
    return [{ node, depth: 'unknown', reason: 'Its options come from a parameter, and no caller is in view.' }];
  }
  return [{ node, depth: 'missing' }];
}

/** Whether a caller gives a string for a parameter that might have been the options. */
function suppliesText(context: Context, { edge, parent }: Node, { fn, index, path }: Open): boolean {
  const { ev } = context;
  const role = parent?.reading.payload.open.find(({ open }) => open.fn === fn && open.index === index)?.role;
  if (role !== 'options' || edge?.to.fn !== fn || edge.kind !== 'call' || !edge.args) return false;
  const frame = ev.frames.open(edge.from);
  const argument = itemAt(ev, slotsOf(edge.args, frame), index);
  const values = membersOf(ev, valuesOf(ev, argument), ...path);
  if (!argument || values.some(({ kind }) => kind === 'object') || isGivenObject(context, values)) return false;
  return values.some(isText) || (path.length === 0 && isTaskText(argument.expr));
}

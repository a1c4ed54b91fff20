// Where a missing depth belongs.
import type { Repair } from '../report.js';
import type { Context } from '../effects/context.js';
import { descendants } from '../effects/summaries.js';
import { givenAt } from '../effects/process-spawns.js';
import type { SpawnSite } from '../effects/spawn.js';
import type { DepthVerdict, Node } from '../effects/depth-verdicts.js';
import type { Model, PlacedSpawn, Violation } from '../agents/model.js';
import { excerpt } from '../ir/queries.js';
import { cached } from '../maps.js';
import { holdOn } from './binding.js';

const NO_OPTIONS =
  'It goes through a wrapper that also starts other programs and takes no options to put the depth in.';

type Placed = Pick<Violation, 'repair' | 'repairAt'>;

interface WrapperEdit {
  /** The edit at the spawner's own call. */
  own?: Repair;
  isPreferred: boolean;
}

const wrapperEdits = new WeakMap<PlacedSpawn, WrapperEdit>();

export function repairFor(model: Model, site: PlacedSpawn, { node, isDropped }: DepthVerdict): Placed {
  const { context } = model;
  const { holds, wrap, obstacle, staysAsItIs } = holdOn(model, site, node);
  if (staysAsItIs) return { repair: { kind: 'manual', reason: obstacle ?? '' } };
  if (isDropped) {
    const reason = obstacle ?? `${excerpt(node.call.callee)}() has to hand it on.`;
    return { repair: wrap ? { kind: 'wrap' } : { kind: 'manual', reason }, repairAt: wrap };
  }
  const wrapped = [site.root, node].find(({ call }) => call === wrap);
  if (wrapped) {
    const carrier = wrap === site.call ? inWrapper(context, site).own : repairAtCaller(context, site, wrapped);
    return { repair: { kind: 'wrap', carrier }, repairAt: wrap };
  }
  const { repair, repairAt } = carrierFor(context, site, node);
  if (repair.kind === 'env') return { repair: { ...repair, isAgentCli: site.route === 'agent-cli' }, repairAt };
  // The claim is that of an inner spawn, or of the wrap that a later run gets.
  return { repair: holds === 'inner' || wrap ? { kind: 'unclaimed', carrier: repair } : repair, repairAt };
}

function carrierFor(context: Context, site: PlacedSpawn, node: Node): Placed & { repair: Repair } {
  if (node.call === site.call) return { repair: node.reading.repair };
  const { own, isPreferred } = inWrapper(context, site);
  if (own && isPreferred) return { repair: own, repairAt: site.call };
  return { repair: repairAtCaller(context, site, node) ?? { kind: 'manual', reason: NO_OPTIONS } };
}

/** A wrapper's callers all get the depth, or else the wrapper does. Both would make two claims for one spawn. */
function inWrapper(context: Context, site: PlacedSpawn): WrapperEdit {
  return cached(wrapperEdits, site, () => {
    const { root, call, verdicts } = site;
    const repairs = verdicts.map(({ node }) => node.reading.repair);
    const [first] = repairs;
    // No one edit fits where some callers give text and others an object.
    if (root.call !== call || !first || repairs.some(({ kind }) => kind !== first.kind)) return { isPreferred: false };

    const payloads = descendants(root).map(({ reading }) => reading.payload);
    // An environment made at a caller would replace or widen the one that the wrapper makes.
    const makesEnvironment = first.kind === 'env' && payloads.every(({ carriers }) => carriers.length === 0);
    const lacksPlace = ({ node, depth }: DepthVerdict): boolean =>
      depth === 'missing' && !repairAtCaller(context, site, node);
    return {
      own: first.kind === root.reading.repair.kind ? root.reading.repair : first,
      isPreferred: !payloads.some(({ claims }) => claims) && (makesEnvironment || verdicts.some(lacksPlace)),
    };
  });
}

/** At a wrapper's caller, the depth goes in the argument that the wrapper passes on. */
function repairAtCaller({ ev }: Context, { route }: SpawnSite, node: Node): Repair | undefined {
  const { repair, payload } = node.reading;
  const { edge } = node;
  if (!node.parent || edge?.site !== node.call) return undefined;
  const { passedOn = node.parent.reading.payload.open } = node.parent.reading;
  const passed = passedOn.filter(
    ({ open, role }) => !['text', 'argv', 'term'].includes(role) && open.fn === edge.to.fn,
  );
  const { open, role } = passed.find((each) => each.role === 'depth') ?? passed.at(-1) ?? {};
  if (!open || open.path.some((step) => /\W/.test(step))) return undefined;

  const { index: argument, path } = open;
  if (role === 'depth') {
    return path.length === 0
      ? { kind: 'positional', argument }
      : { kind: 'options', argument, path: path.slice(0, -1), key: path.at(-1) };
  }
  if (repair.kind === 'env' && role !== 'options') {
    const given = payload.env ? 'env' : givenAt(ev, node.call.args[argument], ev.frames.open(edge.from));
    return { ...repair, argument, path: role === 'env' ? path : [...path, 'env'], given };
  }
  if (route === 'agent-tool') return { kind: 'prompt', argument, path: [...path, 'prompt'] };
  return repair.kind === 'options' || repair.kind === 'prompt' ? { kind: repair.kind, argument, path } : undefined;
}

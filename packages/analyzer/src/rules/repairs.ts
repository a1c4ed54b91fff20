// Where a missing depth belongs.
import type { Repair } from '../report.js';
import type { Context } from '../effects/context.js';
import { descendants } from '../effects/summaries.js';
import { givenAt } from '../effects/process-spawns.js';
import type { SpawnSite } from '../effects/spawn.js';
import type { Node } from '../effects/depth-verdicts.js';
import type { Violation } from '../agents/model.js';

const NO_OPTIONS =
  'It goes through a wrapper that also starts other programs and takes no options to put the depth in.';

export function repairFor(context: Context, site: SpawnSite, node: Node): Pick<Violation, 'repair' | 'repairAt'> {
  const { repair } = node.reading;
  if (node.call === site.call) return { repair };
  const inWrapper =
    site.root.call === site.call ? { repair: site.root.reading.repair, repairAt: site.call } : undefined;
  // An environment made at a caller would replace or widen the one that the wrapper makes.
  const isNeverCarried = descendants(site.root).every(({ reading }) => reading.payload.carriers.length === 0);
  if (inWrapper && repair.kind === 'env' && isNeverCarried) return inWrapper;
  const atCaller = repairAtCaller(context, site, node);
  return atCaller ? { repair: atCaller } : (inWrapper ?? { repair: { kind: 'manual', reason: NO_OPTIONS } });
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
  return repair.kind === 'options' ? { kind: 'options', argument, path } : undefined;
}

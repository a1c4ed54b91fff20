import type { Repair } from '../../report.js';
import { excerpt } from '../../sites/inquiry.js';
import type { SpawnSite } from '../../sites/spawn.js';
import { depthVerdicts, type Node } from '../depth-verdicts.js';
import type { Model, Violation } from '../model.js';
import { lastEdge, wrapperChain } from '../wrappers.js';

export function requireSubagentDepth({ inquiry, spawns }: Model): Violation[] {
  const { key } = inquiry.config.depth;
  return spawns.flatMap((site) => {
    if (site.isInsideSpawner) return [];
    return depthVerdicts(inquiry, site.root).flatMap(({ node, depth, reason }): Violation | [] => {
      const at = site.definition ?? node.call;
      if (reason !== undefined) inquiry.cannotTell(at, reason);
      if (depth !== 'missing') return [];
      const subject = site.definition
        ? `The child agent "${site.name}" is declared`
        : `${excerpt(node.call.callee)}() starts a subagent`;
      const repair = site.definition ? { repair: node.reading.repair } : repairFor(site, node);
      return {
        at,
        problem: `${subject} without ${key}, so it cannot know its level.`,
        advice: adviceFor(site, node.reading.repair, key),
        chain: wrapperChain(node, site.call),
        ...repair,
      };
    });
  });
}

function adviceFor({ framework }: SpawnSite, { kind }: Repair, key: string): string {
  if (framework) return `Wrap it in the adapter's withDoctrine(), or ${framework.carrier.replaceAll('KEY', key)}.`;
  if (kind === 'env') return 'Start it with env: subagentEnv(), which sets the level.';
  if (kind === 'positional') return 'Pass nextDepth() as its depth argument.';
  return kind === 'prompt'
    ? `Put a line \`${key}: \${nextDepth()}\` in its prompt.`
    : `Add ${key}: nextDepth() to its options.`;
}

/** At a wrapper's caller, the depth goes in the argument that the wrapper passes on. */
function repairFor(site: SpawnSite, node: Node): Pick<Violation, 'repair' | 'repairAt'> {
  const { repair } = node.reading;
  if (node.call === site.call) return { repair };
  const edge = lastEdge(node);
  const passed =
    node.parent?.reading.payload.open.filter(
      ({ open, role }) => role !== 'text' && open.fn === edge?.target && edge.site === node.call,
    ) ?? [];
  const { open, role } =
    passed.find((each) => each.role === 'depth') ?? passed.findLast((each) => each.role !== 'argv') ?? {};
  if (open && !open.path.some((step) => /\W/.test(step))) {
    const { index: argument, path } = open;
    if (role === 'depth' && path.length === 0) return { repair: { kind: 'positional', argument } };
    if (role === 'depth') return { repair: { kind: 'options', argument, path: path.slice(0, -1), key: path.at(-1) } };
    if (repair.kind === 'env' && role !== 'options')
      return { repair: { ...repair, argument, path: role === 'env' ? path : [...path, 'env'] } };
    if (repair.kind === 'prompt' && site.route === 'agent-tool')
      return { repair: { kind: 'prompt', argument, path: [...path, 'prompt'] } };
    if (repair.kind === 'options') return { repair: { kind: 'options', argument, path } };
  }
  if (site.root.call === site.call) return { repair, repairAt: site.call };
  return {
    repair: {
      kind: 'manual',
      reason: 'It goes through a wrapper that also starts other programs and takes no options to put the depth in.',
    },
  };
}

import type { Repair } from '../report.js';
import { excerpt } from '../ir/queries.js';
import type { SpawnSite } from '../effects/spawn.js';
import type { Model, Violation } from '../agents/model.js';
import { repairFor } from './repairs.js';
import { wrapperChain } from './wrappers.js';

export function requireSubagentDepth({ context, spawns }: Model): Violation[] {
  const { key } = context.config.depth;
  return spawns.flatMap((site) => {
    if (site.isInsideSpawner) return [];
    return site.verdicts.flatMap(({ node, depth, reason }): Violation | [] => {
      const at = site.definition ?? node.call;
      if (reason !== undefined) context.cannotTell(at, reason);
      if (depth !== 'missing') return [];
      const subject = site.definition
        ? `The child agent "${site.name}" is declared`
        : `${excerpt(node.call.callee)}() starts a subagent`;
      const repair = site.definition
        ? { repair: node.reading.repair, repairAt: site.call }
        : repairFor(context, site, node);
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

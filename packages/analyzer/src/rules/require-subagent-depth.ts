import type { Repair } from '../report.js';
import { excerpt } from '../ir/queries.js';
import type { SpawnSite } from '../effects/spawn.js';
import type { Model, Violation } from '../agents/model.js';
import { repairFor } from './repairs.js';
import { adviceForAgentFile, childName } from './wording.js';
import { wrapperChain } from './wrappers.js';

export function requireSubagentDepth(model: Model): Violation[] {
  const { context, spawns } = model;
  const { key } = context.config.depth;
  return spawns.flatMap((site) => {
    if (site.isInsideSpawner) return [];
    return site.verdicts.flatMap((verdict): Violation | [] => {
      const { node, depth, reason, isDropped } = verdict;
      const at = site.definition ?? node.call;
      if (reason !== undefined) context.cannotTell(at, reason);
      if (depth !== 'missing') return [];
      const subject = site.definition
        ? `${childName(site)} is declared`
        : `${excerpt(node.call.callee)}() starts a subagent`;
      const problem = `${subject} without ${key}, so it cannot know its level.`;
      if (site.route === 'agent-file') return { at, problem, advice: adviceForAgentFile(context.config.depth) };
      if (isDropped) {
        const callee = excerpt(node.call.callee);
        const advice = `Hand ${key} on to the child that it starts.`;
        return {
          at,
          problem: `${callee}() drops ${key}, so its subagent cannot know its level.`,
          advice,
          ...repairFor(model, site, verdict),
        };
      }
      const repair = site.definition
        ? { repair: node.reading.repair, repairAt: isAdaptable(node.reading.repair) ? site.call : undefined }
        : repairFor(model, site, verdict);
      return {
        at,
        problem,
        advice: adviceFor(site, node.reading.repair, key),
        chain: wrapperChain(node, site.call),
        ...repair,
      };
    });
  });
}

/** An adapter goes at the call that takes the definition. */
const isAdaptable = (repair: Repair): boolean =>
  repair.kind === 'framework' && repair.carriers.some(({ kind }) => kind === 'adapter');

function adviceFor({ framework }: SpawnSite, { kind }: Repair, key: string): string {
  const how = framework?.advice.replaceAll('KEY', key);
  if (how !== undefined)
    return framework?.adapter ? `Wrap it in the adapter's withDoctrine(), or ${how}.` : `P${how.slice(1)}.`;
  if (kind === 'env') return 'Start it with env: subagentEnv(), which sets the level.';
  if (kind === 'positional') return 'Pass nextDepth() as its depth argument.';
  return kind === 'prompt'
    ? `Put a line \`${key}: \${nextDepth()}\` in its prompt.`
    : `Add ${key}: nextDepth() to its options.`;
}

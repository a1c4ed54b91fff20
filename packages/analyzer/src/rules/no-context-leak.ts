import { descendants } from '../effects/summaries.js';
import type { Leak } from '../effects/payload.js';
import type { SpawnSite } from '../effects/spawn.js';
import type { Node } from '../effects/depth-verdicts.js';
import type { Model, Violation } from '../agents/model.js';
import { childName } from './wording.js';
import { suppliedBy, wrapperChain } from './wrappers.js';

export function noContextLeak({ spawns, ownRuns, context }: Model): Violation[] {
  const isAllowed = ({ how }: Leak): boolean => how === 'fork' && context.config.context.allowHistory;
  return [...spawns, ...ownRuns].flatMap((site) => {
    // A leak belongs to the innermost call that shows it.
    const known = new Map<Node | undefined, Leak[]>();
    return descendants(site.root).flatMap((node) => {
      const earlier = known.get(node.parent) ?? [];
      const isNew = (leak: Leak): boolean =>
        !earlier.some(
          ({ what, name, source }) =>
            what === leak.what && (name === leak.name || source === leak.source || what === 'history'),
        );
      if (node.reading.payload.isCut)
        context.cannotTell(
          site.definition ?? node.call,
          'Some of what it hands over lies past a limit, and is not searched.',
        );
      const leaks = node.reading.payload.leaks.filter((leak) => isNew(leak) && !isAllowed(leak));
      known.set(node, [...earlier, ...leaks]);
      return leaks.map((leak) => violation(site, node, leak));
    });
  });
}

function violation(site: SpawnSite, node: Node, leak: Leak): Violation {
  const passed = node.parent?.reading.payload.open ?? [];
  const likely = passed.toSorted((a, b) => Number(b.role === 'env') - Number(a.role === 'env')).map(({ open }) => open);
  const at = leak.at ?? site.definition ?? (leak.how === 'no-env' ? undefined : suppliedBy(node, likely)) ?? node.call;
  const { repair } = node.reading;
  const isClaimed = descendants(node).some(({ reading }) => reading.payload.claims);
  const isDirect = leak.what === 'environment' && repair.kind === 'env' && node.call === site.call;
  const repairs =
    leak.how === 'allow-all'
      ? { repair: { kind: 'allow-all' } as const }
      : isDirect
        ? { repair: { ...repair, isClaimed }, repairAt: site.call }
        : {};
  return { at, ...wording(site, leak), chain: wrapperChain(node, site.call), ...repairs };
}

function wording(site: SpawnSite, { what, name, how }: Leak): Pick<Violation, 'problem' | 'advice'> {
  const { route, root } = site;
  if (route === 'agent-file')
    return { problem: `${childName(site)} has a credential (${name}) in its prompt.`, advice: 'Leave it out.' };
  const byName = (allow: string): string => (route === 'runtime' ? `, or ask for it with allow: ['${allow}']` : '');
  if (how === 'fork') {
    return {
      problem: `This gives a subagent an earlier conversation (${name}).`,
      advice: 'Start it afresh with only its task and the facts that it needs, or set context.allowHistory.',
    };
  }
  if (what === 'history') {
    return {
      problem: `This hands conversation history (${name}) to a subagent.`,
      advice: `Give it only its task and the facts that it needs${byName('history')}.`,
    };
  }
  if (what === 'credential') {
    return {
      problem: `This hands a credential (${name}) to a subagent.`,
      advice: `Leave it out${byName('credentials') || ', or name its variable in context.allowEnv'}.`,
    };
  }
  const advice = 'Pass env: subagentEnv(), and name the credentials that it needs in context.allowEnv.';
  const whole = 'the whole environment, credentials included';
  if (how === 'no-env') return { problem: `This process has no env, so the subagent inherits ${whole}.`, advice };
  if (how === 'allow-all')
    return {
      problem: `allow: ['*'] hands ${whole}, to a subagent.`,
      advice: 'Name only the credentials that it needs.',
    };
  if (how !== 'extended')
    return {
      problem: `This hands ${whole}, to a subagent.`,
      advice: 'Use subagentEnv() in place of process.env, and name the credentials that it needs in context.allowEnv.',
    };
  const { repair } = root.reading;
  const option = repair.kind === 'env' && repair.library === 'deno' ? 'clearEnv: true' : 'extendEnv: false';
  return { problem: `This env is added to the parent's, so the subagent inherits ${whole}.`, advice: `Add ${option}.` };
}

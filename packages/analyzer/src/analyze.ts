// One analysis of a project: solve the call graph, find the sites, place them at their levels, and run the rules.
import { RULE_NAMES, type Policy } from '@subagent-doctrine/policy';
import { buildModel, type Model, type Rules } from './agents/model.js';
import { explore } from './explore.js';
import type { CallGraph } from './graph/call-graph.js';
import type { Codebase } from './graph/codebase.js';
import type { Call, Located } from './ir/nodes.js';
import { placeOf } from './ir/places.js';
import { excerpt, functionAround, functionName } from './ir/queries.js';
import { mapOf } from './map.js';
import { cached } from './maps.js';
import type { Analysis, Binding, Finding } from './report.js';
import { bindingsOf } from './rules/binding.js';
import { boundedFanOut } from './rules/bounded-fan-out.js';
import { noCanonicalMemoryWrite } from './rules/no-canonical-memory-write.js';
import { noContextLeak } from './rules/no-context-leak.js';
import { noNestedSpawn } from './rules/no-nested-spawn.js';
import { requireSubagentDepth } from './rules/require-subagent-depth.js';
import { validSubagentDepth } from './rules/valid-subagent-depth.js';

const RULES: Rules = {
  'require-subagent-depth': requireSubagentDepth,
  'valid-subagent-depth': validSubagentDepth,
  'no-nested-spawn': noNestedSpawn,
  'bounded-fan-out': boundedFanOut,
  'no-canonical-memory-write': noCanonicalMemoryWrite,
  'no-context-leak': noContextLeak,
};

const TOO_ENTANGLED =
  'So much leads to a spawn or a write that not every call is followed. Put generated code in "ignore".';

export interface Verdict extends Pick<Analysis, 'findings' | 'unresolved'> {
  /** An editor needs no map, so it is made on request. */
  map: () => ReturnType<typeof mapOf>;
  bindings: () => Binding[];
  /** It knows what was read, and so which edits matter. */
  graph: CallGraph;
}

export function analyze(policy: Policy, codebase: Codebase): Verdict {
  const { context, sites, entries, doubts, unmatched } = explore(policy, codebase);
  for (const node of context.graph.files.flatMap(({ imports }) => imports)) {
    const resolution = codebase.resolve(node);
    if (node.runs && resolution.kind === 'unresolved') context.cannotTell(node, resolution.reason);
  }
  const model = buildModel(context, sites, entries);
  const findings = findingsOf(model);
  const places = new Map(doubts.toReversed().map(([at, reason]) => [keyOf(at), { at, reason }]));
  const inConfig = { file: policy.file ?? policy.root, line: 1, column: 1, endLine: 1, endColumn: 1, start: 0, end: 0 };
  const unresolved = [
    ...[...places.values()].map(({ at, reason }) => ({ ...placeOf(at), reason })),
    ...(context.graph.solver.isSpent ? [{ ...inConfig, reason: TOO_ENTANGLED }] : []),
    ...unmatched.map((spec) => ({ ...inConfig, reason: `The config names "${spec}", which matches nothing.` })),
  ];
  return { findings, unresolved, graph: context.graph, map: () => mapOf(model), bindings: () => bindingsOf(model) };
}

const keyOf = ({ file, start, end }: Located): string => `${file.name}:${start}:${end}`;

const calleeAt = (at: Located | Call): Pick<Finding, 'callee'> =>
  'callee' in at ? { callee: excerpt(at.callee) } : {};

/** One finding for each rule and place, however many routes lead there. */
function findingsOf(model: Model): Finding[] {
  const findings = new Map<string, Finding>();
  for (const rule of RULE_NAMES) {
    for (const { at, repairAt, chain = [], sites = [], ...rest } of RULES[rule](model)) {
      const first = cached(findings, `${rule} ${keyOf(at)}`, () => ({
        rule,
        ...placeOf(at),
        ...rest,
        chain,
        sites,
        within: functionName(functionAround(at)),
        ...(repairAt && { repairAt: placeOf(repairAt) }),
        ...(rest.repair && calleeAt(repairAt ?? at)),
      }));
      // The same call may lead to other sites at another level.
      if (first.sites !== sites)
        first.sites = [
          ...first.sites,
          ...sites.filter(
            ({ file, start }) => !first.sites.some((known) => known.file === file && known.start === start),
          ),
        ];
    }
  }
  return [...findings.values()];
}

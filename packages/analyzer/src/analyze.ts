import { RULE_NAMES, type Policy } from '@subagent-doctrine/policy';
import { functionAround } from './ir/nodes.js';
import { CallGraph } from './graph/call-graph.js';
import type { Codebase } from './graph/codebase.js';
import { Evaluator } from './values/evaluator.js';
import { fileMatcher, findSymbol, splitSpec, type ConfiguredSymbol } from './graph/symbols.js';
import { cached } from './maps.js';
import type { Analysis, Finding, Unresolved } from './report.js';
import { MemoryPaths } from './effects/canonical.js';
import { DepthKey } from './effects/depth-key.js';
import { findSites } from './effects/index.js';
import type { Context, Located } from './effects/context.js';
import { declaredEntries } from './agents/entries.js';
import { mapOf } from './map.js';
import { buildModel, type Model, type Rules } from './agents/model.js';
import { placeOf } from './ir/places.js';
import { nameOf } from './agents/routes.js';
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

export interface Verdict extends Pick<Analysis, 'findings' | 'unresolved'> {
  /** An editor needs no map, so it is made on request. */
  map: () => ReturnType<typeof mapOf>;
}

export function judge(policy: Policy, codebase: Codebase): Verdict {
  codebase.link();
  const { config } = policy;
  const ev = new Evaluator(policy, codebase);
  const doubts = new Map<string, Unresolved>();
  const isOrchestrator = fileMatcher(policy.root, config.orchestrator);
  const context: Context = {
    config,
    ev,
    graph: new CallGraph(ev),
    depthKey: new DepthKey(config.depth),
    guards: config.guards.map((spec) => findSymbol(ev, spec)),
    memory: new MemoryPaths(ev),
    costlyTexts: new Set(),
    isOrchestrator: ({ name }) => isOrchestrator(name),
    cannotTell: (at, reason) => void cached(doubts, keyOf(at), () => ({ ...placeOf(at), reason })),
  };
  for (const [node, reason] of codebase.missingImports) context.cannotTell(node, reason);

  const sites = findSites(context);
  const declared = declaredEntries(ev);
  const model = buildModel(context, sites, [...declared.values()].flat());
  const findings = findingsOf(model);

  // A spawner's source may also be a package, which a glob is told from by its extension or its wildcard.
  const spawners = sites.spawners.flatMap(({ symbol }) =>
    symbol && /\*|\.[cm]?[jt]sx?$/.test(splitSpec(symbol.spec)[0]) ? symbol : [],
  );
  const unmatched = [
    ...[...context.guards, ...ev.memoryPaths, ...spawners].filter(isEmpty).map(({ spec }) => spec),
    ...config.subagents.filter((spec) => declared.get(spec)?.length === 0),
  ];
  const inConfig = { file: policy.file ?? policy.root, line: 1, column: 1, endLine: 1, endColumn: 1, start: 0, end: 0 };
  const unresolved = [
    ...doubts.values(),
    ...unmatched.map((spec) => ({ ...inConfig, reason: `The config names "${spec}", which matches nothing.` })),
  ];
  return { findings, unresolved, map: () => mapOf(model) };
}

const keyOf = ({ file, start, end }: Located): string => `${file.name}:${start}:${end}`;
const isEmpty = ({ bindings, functions }: ConfiguredSymbol): boolean => bindings.length + functions.length === 0;

/** One finding for each rule and place, however many routes lead there. */
function findingsOf(model: Model): Finding[] {
  const findings = new Map<string, Finding>();
  for (const rule of RULE_NAMES) {
    for (const { at, repairAt, chain = [], sites = [], ...rest } of RULES[rule](model)) {
      cached(findings, `${rule} ${keyOf(at)}`, () => ({
        rule,
        ...placeOf(at),
        ...rest,
        chain,
        sites,
        within: nameOf(functionAround(at)),
        ...(repairAt && { repairAt: placeOf(repairAt) }),
      }));
    }
  }
  return [...findings.values()];
}

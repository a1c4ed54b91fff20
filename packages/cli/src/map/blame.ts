import type { MemoryWrite, Place, RatedFinding, Spawn } from '@subagent-doctrine/analyzer';
import { groupBy } from '@subagent-doctrine/policy';
import type { Report } from '../inspect-paths.js';

type Site = Spawn | MemoryWrite;

/** These rules object to who makes a call. The others object to the call, whoever makes it. */
const ABOUT_THE_CALLER = new Set(['no-nested-spawn', 'bounded-fan-out']);

/** Gives the findings against a site as an agent with these entry points runs it. The orchestrator has none. */
export function indexFindings({ findings }: Report): (site: Site, entries: Place[]) => RatedFinding[] {
  const byLine = groupBy(
    findings.flatMap((finding, index) =>
      [finding, ...finding.chain, ...finding.sites].map(({ file, line }) => ({ file, line, finding, index })),
    ),
    ({ file, line }) => `${file}:${line}`,
  );
  const onLinesOf = ({ file, line, endLine }: Site): RatedFinding[] => {
    const lines = Array.from({ length: endLine - line + 1 }, (_, step) => byLine.get(`${file}:${line + step}`) ?? []);
    const inOrder = lines.flat().sort((a, b) => a.index - b.index);
    return [...new Set(inOrder.map(({ finding }) => finding))];
  };

  return (site, entries) =>
    onLinesOf(site).filter((finding) => {
      if ((finding.rule === 'no-canonical-memory-write') !== 'target' in site) return false;
      const isOnChain = [...finding.chain.slice(1), ...finding.sites].some(
        ({ file, line }) => file === site.file && line === site.line,
      );
      const isAtSite = holds(site, finding);
      if (!ABOUT_THE_CALLER.has(finding.rule) && (isAtSite || !('target' in site))) return isAtSite || isOnChain;
      return (isAtSite || isOnChain) && entries.some((entry) => startsIn(entry, finding));
    });
}

function holds(outer: Place, inner: Place): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

function startsIn(subagent: Place, finding: RatedFinding): boolean {
  const { file, line } = finding.chain[0] ?? finding;
  return holds(subagent, finding) || (file === subagent.file && subagent.line <= line && line <= subagent.endLine);
}

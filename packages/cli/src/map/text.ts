import { displayPath, type MemoryWrite, type Place, type Spawn } from '@subagent-doctrine/analyzer';
import type { Report } from '../inspect-paths.js';
import { oneLine, paint } from '../terminal/output.js';
import { describeNotChecked } from '../words.js';
import { byCause, particularsOf } from './causes.js';
import {
  describeBound,
  describeCall,
  describeKind,
  describeTotals,
  OTHER_CALLS,
  otherCalls,
  someNames,
} from './labels.js';
import { buildTree, nodesOf, type Branch, type Node } from './tree.js';

export function render(report: Report): string {
  const at = ({ file, line }: Place) => oneLine(`${displayPath(report.cwd, file)}:${line}`);
  const row = (place: Place, remark: string) => (remark ? `${at(place)}  ${paint('dim', oneLine(remark))}` : at(place));
  const call = (each: Spawn | MemoryWrite) => row(each, describeCall(each));

  function describeAgent(agent: Node): string[] {
    const title = [
      paint('bold', `Level ${agent.level}: ${oneLine(agent.name)}`),
      agent.place && paint('dim', at(agent.place)),
      agent.bound === 'nothing' ? paint('red', describeBound(agent)) : describeBound(agent),
    ];
    const lines = agent.branches.flatMap((branch) => [describeBranch(branch), ...indent(branch.sites.map(call))]);
    return [title.filter(Boolean).join('  '), ...indent(lines)];
  }

  const causes = byCause(report.unresolved).flatMap(([cause, entries]) => [
    `${oneLine(cause)} (${entries.length})`,
    ...indent(entries.map((entry) => row(entry, particularsOf(entry)))),
  ]);
  const sections = [
    ...nodesOf(buildTree(report)).map(describeAgent),
    section(OTHER_CALLS, otherCalls(report).map(call)),
    section('Unresolved', causes),
    [`${describeTotals(report)}.${describeNotChecked(report.notChecked)}`],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n');
}

function describeBranch(branch: Branch): string {
  const names = branch.names.join(', ');
  const children = someNames([...branch.children, ...branch.repeats]);
  const actions = {
    tool: `spawns ${children} with the ${describeKind(branch)} ${names}`,
    route: `spawns ${children} via ${names}`,
    memory: `writes ${names}`,
    declared: `no spawn in view starts ${children}`,
  };
  const rules = [...new Set(branch.findings.map(({ rule }) => rule))];
  const marks = [branch.isRecursive && '↻ recursion', rules.length > 0 && paint('red', `✖ ${rules.join(', ')}`)];
  return [oneLine(actions[branch.kind]), ...marks].filter(Boolean).join('  ');
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [paint('bold', title), ...indent(lines)] : [];
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

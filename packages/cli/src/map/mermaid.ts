import { displayPath } from '@subagent-doctrine/analyzer';
import { groupBy } from '@subagent-doctrine/policy';
import type { Report } from '../inspect-paths.js';
import { oneLine } from '../terminal/output.js';
import { count } from '../words.js';
import { foldToFit } from './fold.js';
import { describeBound, describeKind, fewOf, someNames } from './labels.js';
import { buildTree, nodesOf, type Branch, type Node } from './tree.js';

export function render(report: Report): string {
  const nodes = nodesOf(foldToFit(buildTree(report)));
  const branches = nodes.flatMap((from) => from.branches.map((branch) => ({ from, branch })));
  const patterns = [...new Set(branches.flatMap(({ branch }) => (branch.kind === 'memory' ? branch.names : [])))];
  // An arrow to an agent that is folded away goes to the box that stands for it.
  const boxes = new Map(nodes.flatMap((node) => (node.members ?? [node]).map(({ id }) => [id, node.id])));

  function declare(node: Node): string {
    const { id, name, place, members } = node;
    const where = place && `${displayPath(report.cwd, place.file)}:${place.line}`;
    const lines = [name, members ? someNames(members) : where, describeBound(node)];
    const label = `"${lines.flatMap((line) => (line ? escape(line) : [])).join('<br>')}"`;
    return node === nodes[0] ? `${id}([${label}])` : `${id}[${label}]`;
  }

  function targetsOf({ kind, names, children, repeats }: Branch): string[] {
    if (kind === 'memory') return names.map((name) => `m${patterns.indexOf(name)}`);
    return [...new Set([...children, ...repeats].flatMap(({ id }) => boxes.get(id) ?? []))];
  }

  const arrows = branches.flatMap(({ from, branch }) =>
    targetsOf(branch).map((to) => ({
      line: `${from.id} ${branch.kind === 'tool' || branch.kind === 'route' ? '-->' : '-.->'}|"${escape(labelOf(branch))}"| ${to}`,
      isViolation: branch.findings.length > 0,
    })),
  );
  const lines = [
    ...[...groupBy(nodes, ({ level }) => level)].flatMap(([level, members]) =>
      subgraph(`level${level} ["Level ${level}"]`, members.map(declare)),
    ),
    ...subgraph(
      'memory ["Canonical memory"]',
      patterns.map((pattern, index) => `m${index}[("${escape(pattern)}")]`),
    ),
    ...arrows.map(({ line }) => line),
  ];
  const violations = arrows.flatMap(({ isViolation }, index) => (isViolation ? index : []));
  if (violations.length > 0) lines.push(`linkStyle ${violations.join(',')} stroke:red,color:red,stroke-width:2px`);

  const { unresolved, errors } = report;
  if (unresolved.length > 0) lines.push(`unresolved>"Not shown: ${count(unresolved.length, 'unresolved site')}"]`);
  if (errors.length > 0) lines.push(`errors>"Not shown: ${count(errors.length, 'file')} that could not be analysed"]`);
  return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function subgraph(heading: string, members: string[]): string[] {
  return members.length > 0 ? [`subgraph ${heading}`, ...members.map((member) => `  ${member}`), 'end'] : [];
}

function labelOf(branch: Branch): string {
  const { kind, names, findings, isRecursive } = branch;
  const what = kind === 'memory' ? '' : fewOf(names).join(', ');
  return [findings.length > 0 && '✖', describeKind(branch), what, isRecursive && '↻ recursion']
    .filter(Boolean)
    .join(' ');
}

/** Mermaid reads HTML, Markdown, maths and directives inside a label, so all but harmless marks become entities. */
function escape(text: string): string {
  // "$$" for maths and "fa:fa-" for an icon are found even in entities, so a word joiner breaks them up.
  const plain = oneLine(text).replace(/\$(?=\$)|:(?=fa-)/g, '$&\u2060');
  return plain.replace(/(?!:\d+$|(?<=[a-z])_[a-z])[^\p{L}\p{N} ./,()✖↻-]/gu, (mark) => `#${mark.codePointAt(0) ?? 0};`);
}

import path from 'node:path';
import type { Place } from '@subagent-doctrine/analyzer';
import { markup, type Markup } from '../../html/markup.js';
import { renderPage } from '../../html/page.js';
import type { Report } from '../../inspect-paths.js';
import { count } from '../../words.js';
import { byCause, particularsOf } from '../causes.js';
import { foldToFit } from '../fold.js';
import { describeCall, describeTotals, OTHER_CALLS, otherCalls } from '../labels.js';
import { buildTree, nodesOf } from '../tree.js';
import { Details } from './details.js';
import { diagram } from './diagram.js';

export function render(report: Report): string {
  const { cwd, files, findings, spawns, unresolved, errors } = report;
  const tree = foldToFit(buildTree(report));
  const details = new Details(report);

  const panels = new Map<object, Markup>();
  for (const node of nodesOf(tree)) {
    panels.set(node, details.agent(node));
    for (const branch of node.branches) panels.set(branch, details.branch(branch, node));
  }
  for (const finding of findings) panels.set(finding, details.finding(finding));
  for (const call of otherCalls(report)) panels.set(call, details.code(call, describeCall(call)));
  for (const entry of unresolved) panels.set(entry, markup`<p>${entry.reason}</p>${details.code(entry)}`);
  const ids = new Map([...panels.keys()].map((item, index) => [item, `p${index}`]));
  const idOf = (item: object): string => ids.get(item) ?? '';

  const row = (item: Place, remark: string, rule?: string): Markup => markup`
    <li><button data-show="${idOf(item)}">
      ${rule && markup`<b class="violation">${rule}</b>`} ${details.where(item)} <small>${remark}</small>
    </button></li>`;
  const errorRows = errors.map((error) => markup`<li class="violation">${details.where(error)}: ${error.message}</li>`);
  const findingRows = findings.map((finding) => row(finding, finding.problem, finding.rule));
  const callRows = otherCalls(report).map((call) => row(call, describeCall(call)));
  const causes = byCause(unresolved).map(([cause, entries]) =>
    folded(
      cause,
      entries.map((entry) => row(entry, particularsOf(entry))),
    ),
  );

  const main = markup`
  <h1>${path.basename(cwd)}</h1>
  <p class="quiet">${count(files.length, 'file')}, ${describeTotals(report)},
    <b class="${findings.length > 0 && 'violation'}">${count(findings.length, 'finding')}</b></p>
  ${section('Incomplete: these files could not be analysed', errorRows)}
  ${spawns.length === 0 && markup`<p>No spawn was recognised. Name this project's under "spawners" in its config.</p>`}
  ${diagram(tree, idOf)}
  ${section('Findings', findingRows)}
  ${causes.length > 0 && markup`<h2>Unresolved</h2>${causes}`}
  ${callRows.length > 0 && markup`<h2>${OTHER_CALLS}</h2>${folded('They make a spawn or a write, or hand its arguments on.', callRows)}`}`;
  return renderPage({
    title: `${path.basename(cwd)}: subagent map`,
    stylesheet: 'map.css',
    main,
    hint: 'Select an agent, a tool or a finding to see its chain and its code. Red marks a violation.',
    panels: [...panels].map(([item, content]) => [idOf(item), content]),
  });
}

function folded(title: string, rows: Markup[]): Markup {
  return markup`<details><summary>${title} (${rows.length})</summary><ul class="rows">${rows}</ul></details>`;
}

function section(title: string, rows: Markup[]): Markup | false {
  return rows.length > 0 && markup`<h2>${title}</h2><ul class="rows">${rows}</ul>`;
}

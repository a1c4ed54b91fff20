import { markup, type Markup } from '../html/markup.js';
import { renderPage } from '../html/page.js';
import type { Run } from '../log/runs.js';
import { describeDuration, describeOutcome, describeTotals, rowsOf, type Row } from './rows.js';

export function render(run: Run): string {
  const rows = rowsOf(run);
  const duration = Math.max(rows.reduce((last, { end = 0 }) => Math.max(last, end), run.end) - run.start, 1);
  const percent = (ms: number): string => `${((100 * ms) / duration).toFixed(2)}%`;

  // The policy allows no style attribute, so a bar is placed in SVG.
  const bar = ({ status, start, end = run.end }: Row): Markup =>
    status === undefined
      ? markup`<circle cx="${percent(start - run.start)}" cy="50%" r="3"/>`
      : markup`<rect x="${percent(start - run.start)}" width="${percent(Math.max(end - start, duration / 500))}" height="100%"/>`;
  const tableRow = (row: Row, index: number): Markup => markup`
    <tr data-show="p${index}" tabindex="0" class="${row.isTrouble ? 'violation' : (row.status ?? 'quiet')}">
      <td><span class="branch">${row.branch}</span>${row.status ? markup`<b>${row.title}</b>` : row.title} <small>${row.remark}</small></td>
      <td>${describeOutcome(row)}</td>
      <td><svg aria-hidden="true">${bar(row)}</svg></td>
    </tr>`;

  const main = markup`
  <h1>Run ${run.id}</h1>
  <p class="quiet">Started ${new Date(run.start).toISOString()}. ${describeTotals(rows)}.</p>
  <table>
    <thead><tr><th>Subagent</th><th>Status</th><th>Timeline, ${describeDuration(duration)}</th></tr></thead>
    <tbody>${rows.map(tableRow)}</tbody>
  </table>`;
  return renderPage({
    title: `Run ${run.id}`,
    stylesheet: 'trace.css',
    main,
    hint: 'Select a row to see its details. Red marks a failure, a refusal or an ignored write.',
    panels: rows.map((row, index) => [`p${index}`, details(row)]),
  });
}

function details({ title, start, facts }: Row): Markup {
  const entries = [['time', new Date(start).toISOString()], ...Object.entries(facts)];
  const items = entries.map(([key, value]) => value !== undefined && markup`<dt>${key}</dt><dd>${value}</dd>`);
  return markup`<h2>${title}</h2><dl>${items}</dl>`;
}

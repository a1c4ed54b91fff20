import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Report } from '../../inspect-paths.js';
import { count } from '../../words.js';
import { buildGraph } from '../graph.js';
import { Details } from './details.js';
import { diagram } from './diagram.js';
import { markup, Markup } from './markup.js';

/** One page that loads nothing, and whose policy lets only its own script and style run. */
export function render(report: Report): string {
  const { cwd, files, findings, spawns, memoryWrites, unresolved, errors } = report;
  const graph = buildGraph(report);
  const details = new Details(report);
  const style = asset('map.css');
  const script = asset('map.js');

  const panels = [
    ...graph.nodes.map((node) => panel(node.id, details.node(node, graph.edges))),
    ...graph.edges.map((edge) => panel(edge.id, details.edge(edge))),
    ...findings.map((finding, index) => panel(`f${index}`, details.finding(finding))),
    ...unresolved.map((site, index) => panel(`u${index}`, markup`<p>${site.reason}</p>${details.code(site)}`)),
  ];
  const errorRows = errors.map((error) => markup`<li class="violation">${details.where(error)}: ${error.message}</li>`);
  const findingRows = findings.map((finding, index) =>
    row(`f${index}`, markup`<b class="violation">${finding.rule}</b> ${details.where(finding)}`, finding.problem),
  );
  const unresolvedRows = unresolved.map((site, index) => row(`u${index}`, markup`${details.where(site)}`, site.reason));
  const totals = [
    count(files.length, 'file'),
    count(spawns.length, 'spawn'),
    count(memoryWrites.length, 'memory write'),
  ];

  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src '${hashOf(style)}'; script-src '${hashOf(script)}'">
<title>${path.basename(cwd)}: subagent map</title>
<style>${style}</style>
</head>
<body>
<main>
  <h1>${path.basename(cwd)}</h1>
  <p class="quiet">${totals.join(', ')}, ${unresolved.length} unresolved,
    <b class="${findings.length > 0 && 'violation'}">${count(findings.length, 'finding')}</b></p>
  ${section('Incomplete: these files could not be analysed', errorRows)}
  ${spawns.length === 0 && markup`<p>No spawn was recognised. Name this project's under "spawners" in its config.</p>`}
  <div class="diagram">${diagram(graph)}</div>
  ${section('Findings', findingRows)}
  ${section('Unresolved', unresolvedRows)}
</main>
<aside aria-live="polite">
  <p class="quiet">Select an agent, an arrow or a finding to see its chain and its code. Red marks a violation.</p>
</aside>
${panels}
<script type="module">${script}</script>
</body>
</html>
`.source;
}

function panel(id: string, content: Markup): Markup {
  return markup`<template id="${id}">${content}</template>\n`;
}

function row(id: string, title: Markup, remark: string): Markup {
  return markup`<li><button data-show="${id}">${title} <small>${remark}</small></button></li>`;
}

function section(title: string, rows: Markup[]): Markup | false {
  return rows.length > 0 && markup`<h2>${title}</h2><ul class="rows">${rows}</ul>`;
}

/** A browser hashes the text after it has turned CRLF into LF. */
function asset(name: string): Markup {
  return new Markup(fs.readFileSync(new URL(`../../../assets/${name}`, import.meta.url), 'utf8').replaceAll('\r', ''));
}

function hashOf({ source }: Markup): string {
  return `sha256-${createHash('sha256').update(source).digest('base64')}`;
}

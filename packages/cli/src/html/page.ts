import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { markup, Markup } from './markup.js';

interface Page {
  title: string;
  /** The asset that adds to the common look. */
  stylesheet: string;
  main: Markup;
  /** What the panel says until something is selected. */
  hint: string;
  /** The panel's contents, by the `data-show` of the element that selects each. */
  panels: [id: string, content: Markup][];
}

/** One page that loads nothing, and whose policy lets only its own script and style run. */
export function renderPage({ title, stylesheet, main, hint, panels }: Page): string {
  const style = asset('page.css', stylesheet);
  const script = asset('page.js');
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src '${hashOf(style)}'; script-src '${hashOf(script)}'">
<title>${title}</title>
<style>${style}</style>
</head>
<body>
<main>${main}
</main>
<aside aria-live="polite">
  <p class="quiet">${hint}</p>
</aside>
${panels.map(([id, content]) => markup`<template id="${id}">${content}</template>\n`)}
<script type="module">${script}</script>
</body>
</html>
`.source;
}

/** A browser hashes the text after it has turned CRLF into LF. */
function asset(...names: string[]): Markup {
  const texts = names.map((name) => fs.readFileSync(new URL(`../../assets/${name}`, import.meta.url), 'utf8'));
  return new Markup(texts.join('').replaceAll('\r', ''));
}

function hashOf({ source }: Markup): string {
  return `sha256-${createHash('sha256').update(source).digest('base64')}`;
}

import type { Expr, Span } from '../../ir/nodes.js';
import type { Builder } from './builder.js';
import type { Node } from './parse.js';

const ESCAPES: Partial<Record<string, string>> = {
  n: '\n',
  r: '\r',
  t: '\t',
  '\\': '\\',
  "'": "'",
  '"': '"',
  '\n': '',
};
const CONVERSION = /%(?:\((\w+)\))?[-#+ \d.]*([a-z%])/gi;

/** A string, or several that are written side by side. */
export function buildString(b: Builder, node: Node): Expr {
  const parts = (node.kind === 'string' ? [node] : node.children).flatMap((each) => partsOf(b, each));
  return parts.every((part) => typeof part === 'string') ? b.literal(node, parts.join('')) : templateOf(b, node, parts);
}

function partsOf(b: Builder, node: Node): (string | Expr)[] {
  const text = b.source(node);
  const [opening = '', prefix = '', quote = ''] = /^(\w*)("""|'''|.)/.exec(text) ?? [];
  const decode = (raw: string): string =>
    /r/i.test(prefix) ? raw : raw.replace(/\\\r?(.)/gs, (whole, letter: string) => ESCAPES[letter] ?? whole);
  if (!/[ft]/i.test(prefix)) return [decode(text.slice(opening.length, -quote.length))];
  return node.children.slice(1, -1).flatMap((part) => {
    if (part.kind !== 'interpolation') return decode(b.source(part).replace(/([{}])\1/g, '$1'));
    const value = part.child(0);
    // `{depth=}` gives its own text too.
    const isNamed = /^\s*=/.test(b.source({ start: value.end, end: part.end }));
    return [isNamed ? `${b.source(value)}=` : '', b.expression(value)];
  });
}

function templateOf(b: Builder, at: Span, parts: (string | Expr)[]): Expr {
  return b.template(
    at,
    parts.filter((part) => part !== '').map((part) => (typeof part === 'string' ? b.literal(at, part) : part)),
  );
}

/** `format % values`. */
export function interpolate(b: Builder, at: Span, format: string, values: Expr): Expr {
  const held = b.hold(values);
  const items = values.kind === 'array' ? [...values.items] : [b.ref(values, held)];
  const parts: (string | Expr)[] = [];
  let from = 0;
  for (const { 0: whole, 1: key, 2: letter, index } of format.matchAll(CONVERSION)) {
    const value = letter === '%' ? '%' : key ? b.member(values, b.ref(values, held), key) : items.shift();
    parts.push(format.slice(from, index), value ?? b.unknown(at));
    from = index + whole.length;
  }
  return templateOf(b, at, [...parts, format.slice(from)]);
}

import { printable } from '../terminal/output.js';

/** Markup that is safe to place in a page. A plain string never is. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[];

/** Builds markup in which every interpolated string stays text, in content and in quoted attributes alike. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((source, part, index) => source + serialize(values[index - 1]) + part));
}

function serialize(value: Content): string {
  if (value instanceof Markup) return value.source;
  if (value === false || value === undefined) return '';
  if (typeof value === 'object') return value.map(serialize).join('');
  return printable(String(value)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

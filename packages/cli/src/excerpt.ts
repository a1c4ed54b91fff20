import { Lines, type Place } from '@subagent-doctrine/analyzer';
import { holdsTokenShape, replaceTokenShapes } from '@subagent-doctrine/policy';

const MAX_WIDTH = 160;

export interface ExcerptLine {
  number: number;
  before: string;
  /** The part of the line inside the place. */
  marked: string;
  after: string;
}

export type Excerpter = (place: Place, linesAbove: number, linesBelow: number) => ExcerptLine[];

/** Gives the lines around the start of a place, cut to a readable width and with tokens masked. */
export function createExcerpter(textOf: (file: string) => string | undefined): Excerpter {
  const files = new Map<string, string[]>();

  return ({ file, line, column, endLine, endColumn }, linesAbove, linesBelow) => {
    const lines = files.get(file) ?? new Lines((textOf(file) ?? '').trimEnd()).all();
    files.set(file, lines);
    const first = Math.max(1, line - linesAbove);

    return lines.slice(first - 1, line + linesBelow).map((text, index) => {
      const number = first + index;
      const from = number === line ? column - 1 : 0;
      const to = number < line || number > endLine ? 0 : number === endLine ? endColumn - 1 : text.length;
      return { number, ...split(text, from, to) };
    });
  };
}

function split(line: string, from: number, to: number): Omit<ExcerptLine, 'number'> {
  // A minified line is shown from just before the place.
  const start = line.length > MAX_WIDTH && from > MAX_WIDTH / 2 ? from - MAX_WIDTH / 4 : 0;
  const end = start + MAX_WIDTH;
  const margin = Math.max(0, start - MAX_WIDTH);
  const masked = maskTokens(line.slice(margin, end + MAX_WIDTH));
  const part = (a: number, b: number) => masked.slice(a - margin, Math.min(b, end) - margin);
  return {
    before: (start > 0 ? '…' : '') + part(start, from),
    marked: part(from, to),
    after: part(Math.max(from, to), end) + (line.length > end ? '…' : ''),
  };
}

/** Reports end up in CI logs and shared pages. The length is kept, so columns stay right. */
function maskTokens(text: string): string {
  const mask = (token: string): string => token.slice(0, 4).padEnd(token.length, '*');
  const words = text.replace(/[\w.-]{15,}/g, (word) => (holdsTokenShape(word) ? mask(word) : word));
  // A header or a URL is more than one word.
  return replaceTokenShapes(words, mask);
}

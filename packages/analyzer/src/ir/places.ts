import type { SourceFile } from './nodes.js';
import type { Place } from '../report.js';
import type { Located } from '../effects/context.js';

const lineStarts = new WeakMap<SourceFile, number[]>();

function positionOf(file: SourceFile, offset: number): { line: number; column: number } {
  let starts = lineStarts.get(file);
  if (!starts) {
    // The line ends that ESLint counts.
    starts = [
      0,
      ...Array.from(file.text.matchAll(/\r\n|[\n\r\u2028\u2029]/g), (match) => match.index + match[0].length),
    ];
    lineStarts.set(file, starts);
  }
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
}

export const lineOf = ({ file, start }: Located): number => positionOf(file, start).line;

export function placeOf({ file, start, end }: Located): Place {
  const { line, column } = positionOf(file, start);
  const last = positionOf(file, end);
  return { file: file.name, line, column, endLine: last.line, endColumn: last.column, start, end };
}

export function byPlace(a: Place, b: Place): number {
  return a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1;
}

import type { Located, SourceFile } from './nodes.js';
import { Lines } from '../lines.js';
import { cached } from '../maps.js';
import type { Place } from '../report.js';

const lines = new WeakMap<SourceFile, Lines>();

const linesOf = (file: SourceFile): Lines => cached(lines, file, () => new Lines(file.text));

export const lineOf = ({ file, start }: Located): number => linesOf(file).positionOf(start).line;

export const placeOf = ({ file, start, end }: Located): Place => linesOf(file).placeOf(file.name, start, end);

export function byPlace(a: Place, b: Place): number {
  return a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1;
}

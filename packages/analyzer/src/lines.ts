import { TextSourceCodeBase } from '@eslint/plugin-kit';
import type { Place } from './report.js';

/** The line ends that ESLint counts. */
const LINE_END = /\r\n|[\n\r\u2028\u2029]/;
const ORIGIN = { line: 1, column: 1 };

/** A text's lines. Lines and columns start at 1. */
export class Lines {
  readonly #source: TextSourceCodeBase;

  constructor(text: string) {
    // The library takes the text's last position from `loc.end`, uncounted. An added space keeps every offset short of it.
    const ast = { loc: { start: ORIGIN, end: ORIGIN } };
    this.#source = new TextSourceCodeBase({ text: `${text} `, ast, lineEndingPattern: LINE_END });
  }

  positionOf(offset: number): { line: number; column: number } {
    return this.#source.getLocFromIndex(offset);
  }

  placeOf(file: string, start: number, end: number): Place {
    const last = this.positionOf(end);
    return { file, ...this.positionOf(start), endLine: last.line, endColumn: last.column, start, end };
  }

  /** Each line, without its line end. */
  all(): string[] {
    return this.#source.lines.map((line, index, { length }) => (index === length - 1 ? line.slice(0, -1) : line));
  }
}

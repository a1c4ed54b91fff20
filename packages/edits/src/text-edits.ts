import type { Span } from 'oxc-parser';
import { countWhile } from './spans.js';

export interface TextEdit extends Span {
  text: string;
  /** Orders insertions at one offset, the lowest first. */
  rank?: number;
}

export const insertion = (at: number, text: string, rank = 0): TextEdit => ({ start: at, end: at, text, rank });

function inOrder(edits: readonly TextEdit[]): TextEdit[] {
  return edits.toSorted((a, b) => a.start - b.start || a.end - b.end || (a.rank ?? 0) - (b.rank ?? 0));
}

export const overlap = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = '';
  let done = 0;
  for (const edit of inOrder(edits)) {
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

/** Adds edits to a list that is kept in order, unless one of them overlaps an edit there. Returns whether it did. */
export function addIfApart(list: TextEdit[], edits: readonly TextEdit[]): boolean {
  const placeOf = ({ start }: Span): number => countWhile(list, ({ end }) => end <= start);
  if (edits.some((edit) => (list[placeOf(edit)]?.start ?? Infinity) < edit.end)) return false;
  for (const edit of edits) list.splice(placeOf(edit), 0, edit);
  return true;
}

/** Tells where an offset was before the edits. One inside new text gives the place where that text went in. */
export function offsetsBefore(edits: readonly TextEdit[]): (offset: number) => number {
  let growth = 0;
  const moved = inOrder(edits).map(({ start, end, text }) => {
    const newStart = start + growth;
    growth += text.length - (end - start);
    return { start, end, newStart, newEnd: end + growth };
  });
  return (offset) => {
    const last = moved[countWhile(moved, ({ newStart }) => newStart <= offset) - 1];
    if (!last) return offset;
    return offset < last.newEnd ? last.start : last.end + offset - last.newEnd;
  };
}

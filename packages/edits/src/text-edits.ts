import type { Span } from 'oxc-parser';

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

/** Where an offset was before the edits. One inside new text gives the place where that text went in. */
export function offsetBefore(offset: number, edits: readonly TextEdit[]): number {
  let growth = 0;
  for (const { start, end, text } of inOrder(edits)) {
    if (offset < start + growth) break;
    if (offset < start + growth + text.length) return start;
    growth += text.length - (end - start);
  }
  return offset - growth;
}

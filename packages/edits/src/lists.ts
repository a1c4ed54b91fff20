// Adding to and taking from the lists in the code, in the layout that each already has.
import type * as ES from 'oxc-parser';
import type { Source } from './source.js';
import { insertion, type TextEdit } from './text-edits.js';

/** `closer` is the offset of the bracket that ends the list. */
export function appendItems(source: Source, last: ES.Span | undefined, closer: number, items: string[]): TextEdit[] {
  const end = source.codeEndBefore(closer);
  // After whatever closes around the last item.
  const rank = source.text.length;
  if (!last) {
    const padding = source.text[closer] === '}' ? source.style.padding : '';
    return [insertion(end, padding + items.join(', ') + (end === closer ? padding : ''), rank)];
  }
  const hasComma = source.text[end - 1] === ',';
  const indent = source.indentBefore(last.start);
  const lineEnd = source.lineEndAfter(end);
  if (indent === undefined || lineEnd === undefined)
    return [insertion(hasComma ? end - 1 : end, `, ${items.join(', ')}`, rank)];
  const lines = items.map((item) => source.style.newline + indent + item).join(',');
  return hasComma
    ? [insertion(lineEnd, `${lines},`, rank)]
    : [insertion(end, ',', rank), insertion(lineEnd, lines, rank)];
}

export function insertItem(source: Source, next: ES.Span, item: string): TextEdit {
  const indent = source.indentBefore(next.start);
  return insertion(next.start, `${item},${indent === undefined ? ' ' : source.style.newline + indent}`);
}

/** For a list that keeps at least one other item. */
export function removeItem(list: ES.Span[], item: ES.Span): TextEdit {
  const index = list.indexOf(item);
  const previous = list[index - 1];
  return previous
    ? { start: previous.end, end: item.end, text: '' }
    : { start: item.start, end: list[1]?.start ?? item.end, text: '' };
}

/** Adds a member such as `name?: number` to an interface's body or a type literal. */
export function appendTypeMember(source: Source, body: ES.Span, member: string): TextEdit[] {
  const node = source.nodeAt(body);
  const members = node?.type === 'TSInterfaceBody' ? node.body : node?.type === 'TSTypeLiteral' ? node.members : [];
  const last = members.at(-1);
  if (!last) return appendItems(source, undefined, body.end - 1, [member]);
  const separator = /[;,]$/.exec(source.textOf(last))?.[0];
  const indent = source.indentBefore(last.start);
  const lineEnd = source.lineEndAfter(last.end);
  if (indent !== undefined && lineEnd !== undefined)
    return [insertion(lineEnd, source.style.newline + indent + member + (separator ?? ''))];
  const between = members.length > 1 && source.textOf(members[0] ?? last).endsWith(',') ? ',' : ';';
  return [insertion(last.end, separator === undefined ? `${between} ${member}` : ` ${member}${separator}`)];
}

// What only a replaced depth used. Left in, it would fail `noUnusedLocals`.
import type * as ES from 'oxc-parser';
import { RUNTIME_PART } from './draft.js';
import { removeItem } from './lists.js';
import { requiredBy } from './nodes.js';
import { namesKitPart } from './packages.js';
import type { Source } from './source.js';
import { addIfApart, type TextEdit } from './text-edits.js';

/** Removes the names of which only a declaration is left. Neighbours in a list may take a second call. */
export function removeOrphans(source: Source, names: Iterable<string>): TextEdit[] {
  const edits: TextEdit[] = [];
  for (const name of names) {
    const [id, use] = source.mentionsOf(name);
    const edit = id && !use ? removal(source, id) : undefined;
    if (edit) addIfApart(edits, [edit]);
  }
  return edits;
}

function removal(source: Source, id: ES.Node): TextEdit | undefined {
  const [item, list, holder] = source.ancestorsOf(id);
  if (item?.type === 'ImportSpecifier' && list?.type === 'ImportDeclaration') {
    const named = list.specifiers.filter(({ type }) => type === 'ImportSpecifier');
    if (named.length > 1) return removeItem(named, item);
    const [first = item] = list.specifiers;
    // The module may be loaded for its effects too, so the import itself stays.
    if (first === item) return { start: list.start, end: list.source.start, text: 'import ' };
    return { start: first.end, end: list.source.start, text: ' from ' };
  }
  if (item && list?.type === 'ObjectPattern' && holder?.type === 'VariableDeclarator') {
    const isRuntime = namesKitPart(requiredBy(holder.init) ?? '', RUNTIME_PART);
    return isRuntime && list.properties.length > 1 ? removeItem(list.properties, item) : undefined;
  }
  if (!source.isTypeScript || item?.type !== 'VariableDeclarator' || list?.type !== 'VariableDeclaration')
    return undefined;
  const isPlain = item.init?.type === 'Literal' || (item.init && /^currentDepth\(\)$/.test(source.textOf(item.init)));
  const indent = source.indentBefore(list.start);
  const lineEnd = /^[ \t]*\r?\n/.exec(source.text.slice(list.end))?.[0];
  if (!isPlain || list.declarations.length > 1 || indent === undefined || lineEnd === undefined) return undefined;
  return { start: list.start - indent.length, end: list.end + lineEnd.length, text: '' };
}

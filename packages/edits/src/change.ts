// Changes one value inside a call's arguments, and never the object that an argument refers to.
import type * as ES from 'oxc-parser';
import { definitionOf, hasKey } from './bindings.js';
import { CannotEdit, isIdentifier, type Draft } from './draft.js';
import { isCall, isFunction, isNullish, isRepeatable, isText, propertyOf, withoutTypes, type Call } from './nodes.js';
import type { Source } from './source.js';
import { useOnce } from './use-once.js';

export interface Change {
  /** The value where there was none. */
  create: () => string;
  /** The value, from the code for the old one. Without this the old one is dropped. */
  derive?: (old: string) => string;
  /** Edits a value that is written out, where that reads better than `derive`. Returns whether it did. */
  rewrite?: (old: ES.Node) => boolean;
  /** Whether the old value exists, for when the file does not show it. */
  exists?: boolean;
  /** A type that lets TypeScript read the old value from an object that may not declare it. */
  holderType?: string;
  /** More entries for the object that holds the value. */
  siblings?: Record<string, string>;
}

export function argumentAt(call: Call, index: number): ES.Node | undefined {
  if (call.arguments.slice(0, index + 1).some(({ type }) => type === 'SpreadElement'))
    throw new CannotEdit('Its arguments are spread from a list, so their positions are not known.');
  return call.arguments[index];
}

export function changeArgument(draft: Draft, call: Call, index: number, path: string[], change: Change): void {
  const argument = argumentAt(call, index);
  if (argument) return changeValue(draft, argument, path, change);
  const gap = Array.from({ length: index - call.arguments.length }, () => 'undefined');
  draft.append(call, ...gap, spell(draft, undefined, path, change));
}

export function changeValue(draft: Draft, given: ES.Node, path: string[], change: Change): void {
  const { source } = draft;
  const node = withoutTypes(given);
  const [key] = path;
  if (isNullish(node)) return draft.replace(given, spell(draft, undefined, path, change));
  if (isFunction(definitionOf(source, node))) throw new CannotEdit('A function stands where the depth would go.');
  if (key !== undefined) {
    const serialised = serialisedBy(source, node);
    if (serialised) return changeValue(draft, serialised, path, change);
    const value = definitionOf(source, node);
    if (isText(value) || value.type === 'ArrayExpression' || serialisedBy(source, value))
      throw new CannotEdit('The depth belongs in an object, and what stands there is text or a list.');
  }
  if (key !== undefined && node.type === 'ObjectExpression' && changeLiteral(draft, node, path, change)) return;

  draft.spellOut(given);
  if (key === undefined) {
    if (change.rewrite?.(given)) return;
    return change.derive ? draft.surround(given, change.derive) : draft.replace(given, change.create());
  }
  const copy = (spread: string, name: string | undefined): string =>
    holder(draft, spread, name && read(draft, given, name, path, change), path, change);
  if (!readsOld(draft, node, path, change)) {
    const isCompound = /^(?:Conditional|Logical)Expression$/.test(given.type);
    draft.surround(given, (old) => copy(isCompound ? `(${old})` : old, undefined));
  } else if (isRepeatable(given)) draft.surround(given, (old) => copy(old, source.textOf(given)));
  else useOnce(draft, given, (name) => copy(name, name));
}

function serialisedBy(source: Source, node: ES.Node): ES.Node | undefined {
  return isCall(node) && source.textOf(node.callee) === 'JSON.stringify' ? node.arguments[0] : undefined;
}

/** Returns false when the old value lies in a spread that cannot be read a second time. */
function changeLiteral(draft: Draft, object: ES.ObjectExpression, path: string[], change: Change): boolean {
  const { source } = draft;
  const [key = '', ...rest] = path;
  const written = propertyOf(object, key);
  const spreads = object.properties
    .flatMap((each) => (each.type === 'SpreadElement' && each.start > (written?.start ?? 0) ? each.argument : []))
    .filter((spread) => readsOld(draft, spread, path, change));
  const entries: string[] = [];
  if (written) {
    if (spreads.some((spread) => hasKey(source, spread, key))) return false;
    changeValue(draft, written.value, rest, change);
  } else {
    if (!spreads.every(isRepeatable)) return false;
    const olds = spreads.map((spread) => read(draft, spread, source.textOf(spread), path, change)).reverse();
    const old = olds.length > 1 && rest.length > 0 ? `(${olds.join(' ?? ')})` : olds.join(' ?? ');
    entries.push(entryFor(draft, old || undefined, path, change));
  }
  for (const [name, value] of rest.length === 0 ? Object.entries(change.siblings ?? {}) : []) {
    const sibling = propertyOf(object, name);
    if (sibling) changeValue(draft, sibling.value, [], { create: () => value });
    else entries.push(draft.entry(name, value));
  }
  if (entries.length > 0) draft.append(object, ...entries);
  return true;
}

function readsOld({ source }: Draft, object: ES.Node, [key = '', ...rest]: string[], change: Change): boolean {
  if (rest.length === 0 && (!change.derive || change.exists === false)) return false;
  return hasKey(source, object, key) !== false;
}

/** The code that reads the first step of the path from an object that is spelled `text`. */
function read({ source }: Draft, object: ES.Node, text: string, [key = '', ...rest]: string[], change: Change): string {
  const isSure = hasKey(source, object, key) === true;
  if (!isSure && source.isTypeScript && rest.length === 0 && change.holderType !== undefined)
    return member(`(${text} as ${change.holderType} | undefined)`, key, true);
  const isBare = isIdentifier(text) || !/^TS(?:As|Satisfies|TypeAssertion)/.test(object.type);
  return member(isBare ? text : `(${text})`, key, !isSure);
}

function member(object: string, key: string, isOptional: boolean): string {
  if (isIdentifier(key)) return `${object}${isOptional ? '?.' : '.'}${key}`;
  return `${object}${isOptional ? '?.' : ''}[${JSON.stringify(key)}]`;
}

/** The new value at a path, from the code for the old value at its start. */
function spell(draft: Draft, old: string | undefined, path: string[], change: Change): string {
  const [key] = path;
  if (key === undefined) return old !== undefined && change.derive ? change.derive(old) : change.create();
  const inner =
    old === undefined || (path.length === 1 && change.exists === false) ? undefined : member(old, key, true);
  return holder(draft, old, inner, path, change);
}

function holder(
  draft: Draft,
  spread: string | undefined,
  old: string | undefined,
  path: string[],
  change: Change,
): string {
  const siblings = path.length === 1 ? Object.entries(change.siblings ?? {}) : [];
  return draft.object(
    ...(spread === undefined ? [] : [`...${spread}`]),
    entryFor(draft, old, path, change),
    ...siblings.map(([name, value]) => draft.entry(name, value)),
  );
}

function entryFor(draft: Draft, old: string | undefined, [key = '', ...rest]: string[], change: Change): string {
  const entry = draft.entry(key, spell(draft, old, rest, change));
  // TypeScript does not check a spread for keys that the type lacks.
  return rest.length === 0 && draft.site.typing?.isClosed ? `...${draft.object(entry)}` : entry;
}

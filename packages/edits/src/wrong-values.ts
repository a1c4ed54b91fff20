// A depth that is there but wrong.
import { DepthKey, FRAMEWORKS } from '@subagent-doctrine/analyzer';
import type * as ES from 'oxc-parser';
import { definitionOf } from './bindings.js';
import { changeValue } from './change.js';
import { claimsIn, isMadeFor } from './claims.js';
import { CannotEdit, type Draft } from './draft.js';
import { evaluatedWith, isCall, isString, isText, isWithin, nameOf, withoutTypes } from './nodes.js';
import { asTemplateText } from './prompts.js';
import type { Source } from './source.js';
import { findSpelledDepth, type SpelledDepth } from './spelled-depth.js';

const TEXT_OR_LIST = /(?:prompt|instructions|system|description|args|argv)\b/i;
const SHARED =
  'The wrong depth is inside a text or a list that other spawns may share. Take it out there, and run fix again.';

/** `claimed` holds the spawns to which an earlier edit gave their claim. */
export function replaceWrongValue(draft: Draft, claimed: Set<ES.Node>): void {
  const { source, config, site, node } = draft;
  const key = new DepthKey(config.depth);
  const spawn = (site.spawn && source.nodeAt(site.spawn)) ?? node;
  // A child's definition is made once, however often the child runs.
  const isDefinition =
    FRAMEWORKS.some(({ name }) => name === site.spawn?.route) && (!isCall(spawn) || nameOf(spawn.callee) === 'asTool');
  const hasClaim = claimed.has(spawn) || claimsIn(source, spawn).some((claim) => !isWithin(claim, node));
  const depth = isDefinition || hasClaim ? draft.unclaimedDepth() : draft.nextDepth();

  const value = definitionOf(source, node);
  const spelled = findSpelledDepth(source, key, value);
  // A value that cannot be placed is reported at the whole call.
  const isWholeCall = node === spawn && isCall(node);
  const role = spelled || isWholeCall ? undefined : roleOf(draft, key, value);
  const [own] = evaluatedWith(node)
    .map((part) => definitionOf(source, part))
    .filter((part) => isMadeFor(source, part, spawn))
    .flatMap((part) => findSpelledDepth(source, key, part) ?? []);

  if (role) draft.replaceOperand(node, role === 'string' ? `String(${depth})` : depth);
  else if (own) replaceSpelled(draft, own, depth);
  else if (isWholeCall) throw new CannotEdit(SHARED);
  else overrideInCopy(draft, key, value, depth);
  claimed.add(spawn);
}

/** What the reported node must become when it is the depth itself, and not something that holds it. */
function roleOf({ source, config, node }: Draft, key: DepthKey, value: ES.Node): 'number' | 'string' | undefined {
  if (value.type === 'ObjectExpression' || value.type === 'ArrayExpression') return undefined;
  const parent = source.ancestorsOf(node).find((ancestor) => withoutTypes(ancestor) === ancestor);
  const wasString = isText(value) || (isCall(value) && /^(?:String|toString)$/.test(nameOf(value.callee) ?? ''));
  const isWord = isString(value) && !/^-?\d+$/.test(value.value);
  const kept = wasString && (source.isTypeScript || !isWord) ? 'string' : 'number';
  const isSoleArgument = parent && isCall(parent) && parent.arguments.length === 1;
  const isDepth =
    /^(?:Literal|UnaryExpression|BinaryExpression)$/.test(value.type) ||
    (!isSoleArgument && /^(?:(?:String|Number)\()?[\w$.?]*(?:depth|level)(?:\(\))?\)?$/i.test(source.textOf(node)));
  switch (parent?.type) {
    case 'Property':
      if (!key.matches(nameOf(parent) ?? '')) return undefined;
      return nameOf(parent) === config.depth.env ? 'string' : kept;
    case 'ArrayExpression':
      return isDepth ? 'string' : undefined;
    case 'SpreadElement':
      return undefined;
    default:
      return isDepth ? kept : undefined;
  }
}

function replaceSpelled(draft: Draft, { node, span, isArgument }: SpelledDepth, depth: string): void {
  if (!span) return draft.replaceOperand(node, isArgument ? `String(${depth})` : depth);
  if (!isString(node)) return draft.replace(span, `\${${depth}}`);
  const before = asTemplateText(draft.source.text.slice(node.start + 1, span.start));
  const after = asTemplateText(draft.source.text.slice(span.end, node.end - 1));
  draft.replace(node, `\`${before}\${${depth}}${after}\``);
}

/** The wrong depth is in an object that may be shared, so the call gets a copy with the right one. */
function overrideInCopy(draft: Draft, key: DepthKey, value: ES.Node, depth: string): void {
  const { source, config, node } = draft;
  const parent = source.parentOf(node);
  const holder = (parent?.type === 'SpreadElement' && source.parentOf(parent)) || node;
  const place = source.parentOf(holder) ?? holder;
  const found = pathToDepth(source, key, value, new Set());
  const names = `${nameOf(place) ?? ''} ${nameOf(node) ?? ''}`;
  const mayBeObject =
    (place.type === 'Property' || isCall(place)) &&
    !isText(value) &&
    !/^(?:Object|Array)Expression$/.test(value.type) &&
    !TEXT_OR_LIST.test(names);
  if (holder.type === 'ArrayExpression' || !(found ?? mayBeObject)) throw new CannotEdit(SHARED);
  const path = found?.path ?? [nameOf(place) === 'env' ? config.depth.env : config.depth.key];
  const asString = path.at(-1) === config.depth.env || found?.isString === true;
  changeValue(draft, holder, path, { create: () => (asString ? `String(${depth})` : depth) });
}

function pathToDepth(
  source: Source,
  key: DepthKey,
  object: ES.Node,
  seen: Set<ES.Node>,
): { path: string[]; isString: boolean } | undefined {
  if (object.type !== 'ObjectExpression' || seen.has(object)) return undefined;
  seen.add(object);
  for (const entry of object.properties.toReversed()) {
    const name = nameOf(entry);
    const value = definitionOf(source, entry.type === 'Property' ? entry.value : entry.argument);
    if (name !== undefined && key.matches(name)) return { path: [name], isString: isText(value) };
    const inner = pathToDepth(source, key, value, seen);
    if (inner) return name === undefined ? inner : { ...inner, path: [name, ...inner.path] };
  }
  return undefined;
}

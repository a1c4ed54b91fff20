// A depth that is there but wrong.
import type * as ES from 'oxc-parser';
import { FRAMEWORKS } from '../known/frameworks.js';
import { DepthKey } from '../sites/depth-key.js';
import { definitionOf } from './bindings.js';
import { changeValue, type Change } from './change.js';
import { claimsIn, ingredientsOf } from './claims.js';
import { CannotEdit, type Draft } from './draft.js';
import { evaluatedWith, isCall, isString, isText, nameOf, withoutTypes } from './nodes.js';
import { asTemplateText, spanOfDepth } from './prompts.js';
import type { Source } from './source.js';

const SHARED = 'The wrong depth is part of a value that is defined elsewhere and may be shared. Take it out there.';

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
  const set = (asString: boolean): Change => ({ create: () => (asString ? `String(${depth})` : depth) });

  const role = roleOf(draft, key);
  const literal = role ? undefined : evaluatedWith(node).find((part) => wrongSpan(source, key, part));
  if (role) changeValue(draft, node, [], set(role === 'string'));
  else if (literal) replaceInText(draft, key, literal, depth);
  else override(draft, key, set);
  claimed.add(spawn);
}

const isWithin = (inner: ES.Span, outer: ES.Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** What the reported node must become when it is the depth itself, and not something that holds it. */
function roleOf({ source, config, node }: Draft, key: DepthKey): 'number' | 'string' | undefined {
  const value = definitionOf(source, node);
  if (value.type === 'ObjectExpression' || value.type === 'ArrayExpression') return undefined;
  if (evaluatedWith(value).some((part) => wrongSpan(source, key, part))) return undefined;
  const [parent] = source.ancestorsOf(node).filter((ancestor) => withoutTypes(ancestor) === ancestor);
  const wasString = isText(value) || (isCall(value) && /^(?:String|toString)$/.test(nameOf(value.callee) ?? ''));
  const kept =
    wasString && (source.isTypeScript || !isString(value) || /^-?\d+$/.test(value.value)) ? 'string' : 'number';
  const isDepth =
    value.type === 'Literal' ||
    /^(?:Unary|Binary)Expression$/.test(value.type) ||
    /depth|level/i.test(source.textOf(node));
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

/** Where a string, or a piece of a template, spells the depth out. */
function wrongSpan(source: Source, key: DepthKey, node: ES.Node): ES.Span | undefined {
  if (!isString(node) && node.type !== 'TemplateElement') return undefined;
  // An escaped line break must not read as letters next to the key or its value.
  const text = source
    .textOf(node)
    .replace(/\$\{$/, '')
    .replace(/\\[nrt]/g, '\n\n');
  const span = spanOfDepth(key, text);
  return span && { start: node.start + span.start, end: node.start + span.end };
}

function replaceInText(draft: Draft, key: DepthKey, literal: ES.Node, depth: string): void {
  const { source } = draft;
  const span = wrongSpan(source, key, literal) ?? literal;
  if (!isString(literal)) return draft.replace(span, `\${${depth}}`);
  const before = asTemplateText(source.text.slice(literal.start + 1, span.start));
  const after = asTemplateText(source.text.slice(span.end, literal.end - 1));
  draft.replace(literal, `\`${before}\${${depth}}${after}\``);
}

/** The wrong depth is in an object that may be shared, so the call gets a copy with the right one. */
function override(draft: Draft, key: DepthKey, set: (asString: boolean) => Change): void {
  const { source, config, node } = draft;
  const parent = source.parentOf(node);
  const holder = parent?.type === 'SpreadElement' ? source.parentOf(parent) : node;
  const value = definitionOf(source, node);
  const found = pathToDepth(source, key, value, new Set());
  const isHidden = !found && value.type !== 'ObjectExpression' && value.type !== 'ArrayExpression' && !isText(value);
  const holderKey = nameOf((holder && source.parentOf(holder)) ?? node) ?? '';
  const isInText = ingredientsOf(source, node).some((part) => wrongSpan(source, key, part));
  const mayBeText =
    isInText || /prompt|task|text|instructions|system|description|args?$/i.test(`${holderKey} ${nameOf(node) ?? ''}`);
  if (
    !holder ||
    holder.type === 'ArrayExpression' ||
    !(found ?? (isHidden && !mayBeText && isObjectPlace(source, holder)))
  )
    throw new CannotEdit(SHARED);
  const path = found?.path ?? [holderKey === 'env' ? config.depth.env : config.depth.key];
  changeValue(draft, holder, path, set(path.at(-1) === config.depth.env || found?.isString === true));
}

function isObjectPlace(source: Source, node: ES.Node): boolean {
  return /^(?:Property|CallExpression|NewExpression)$/.test(source.parentOf(node)?.type ?? '');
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

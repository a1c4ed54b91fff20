// One finding's edit for an editor, which has one file and no type checker.
import { DepthKey, type Finding } from '@subagent-doctrine/analyzer';
import type { Config } from '@subagent-doctrine/policy';
import type * as ES from 'oxc-parser';
import { declarationOf, definitionOf } from './bindings.js';
import { isCall, isFunction, nameOf } from './nodes.js';
import { addOptionalKey, listsKeysOf } from './option-types.js';
import { planEdits } from './plan.js';
import { carrierOf, siteOf, type Site } from './site.js';
import type { Source } from './source.js';
import { applyEdits, type TextEdit } from './text-edits.js';

interface LocalType {
  name?: string;
  body: ES.Span;
  members: ES.TSSignature[];
}

/** Undefined where there is no edit, or where it belongs in another file. */
export function suggestEdit(source: Source, finding: Finding, config: Config): TextEdit | undefined {
  const site = siteOf(finding);
  if (site.at.file !== source.file) return undefined;
  if (finding.callee !== undefined) site.spawn = { ...site.at, name: finding.callee, declared: false };
  const typeEdits = adaptToLocalType(source, site, config);
  const { edits, left } = planEdits(source, [site], config);
  if (left.size > 0) return undefined;
  const all = [...edits, ...typeEdits];
  const start = Math.min(...all.map((edit) => edit.start));
  const end = Math.max(...all.map((edit) => edit.end));
  return { start, end, text: applyEdits(source.text.slice(0, end), all).slice(start) };
}

function adaptToLocalType(source: Source, site: Site, { depth }: Config): TextEdit[] {
  const repair = carrierOf(site.repair);
  if (repair.kind !== 'options' || repair.path.length > 0 || repair.key !== undefined) return [];
  const call = source.nodeAt(site.at);
  const type = call && isCall(call) ? parameterType(source, call.callee, repair.argument) : undefined;
  if (!type) return [];
  const depthKey = new DepthKey(depth);
  const names = type.members.map((member) => ('key' in member && nameOf(member.key)) || '');
  const key = names.find((name) => depthKey.matches(name));
  const isClosed = key === undefined && type.name !== undefined && listsKeysOf(source.text, type.name);
  site.typing = { key, isClosed };
  return key !== undefined || isClosed ? [] : addOptionalKey(source, type.body, depth.key, 'number');
}

/** Known only when the function and the type are both declared in this file. */
function parameterType(source: Source, callee: ES.Node, index: number): LocalType | undefined {
  const declared = (node: ES.Node): ES.Node | undefined => {
    const id = node.type === 'Identifier' ? declarationOf(source, node, node.name) : undefined;
    return id && source.parentOf(id);
  };
  const fn = [declared(callee), definitionOf(source, callee)].find(
    (node): node is ES.Function => node !== undefined && (node.type === 'TSDeclareFunction' || isFunction(node)),
  );
  const given = fn?.params[index];
  const parameter = given?.type === 'AssignmentPattern' ? given.left : given;
  const written = (parameter as { typeAnnotation?: ES.TSTypeAnnotation | null } | undefined)?.typeAnnotation
    ?.typeAnnotation;
  if (written?.type === 'TSTypeLiteral') return { body: written, members: written.members };

  const named = written?.type === 'TSTypeReference' ? declared(written.typeName) : undefined;
  if (named?.type === 'TSInterfaceDeclaration')
    return { name: named.id.name, body: named.body, members: named.body.body };
  if (named?.type !== 'TSTypeAliasDeclaration' || named.typeAnnotation.type !== 'TSTypeLiteral') return undefined;
  return { name: named.id.name, body: named.typeAnnotation, members: named.typeAnnotation.members };
}

// The project's own options types.
import type * as ES from 'oxc-parser';
import { declarationOf, definitionOf, importOf } from './bindings.js';
import { isIdentifier } from './draft.js';
import { appendTypeMember } from './lists.js';
import { isCall, isFunction, withoutTypes } from './nodes.js';
import type { Site } from './site.js';
import type { Source } from './source.js';
import type { TextEdit } from './text-edits.js';

/** `body` is the span of an interface's braces, or of a type literal. */
export function addOptionalKey(source: Source, body: ES.Span, key: string, type: string): TextEdit[] {
  const { quote } = source.style;
  return appendTypeMember(source, body, `${isIdentifier(key) ? key : quote + key + quote}?: ${type}`);
}

/** Whether code depends on the whole list of a type's keys, so that even an optional one would break it. */
export function listsKeysOf(text: string, typeName: string): boolean {
  const name = typeName.replaceAll('$', '\\$');
  return (
    text.includes(typeName) &&
    new RegExp(`(?:\\bRequired<(?:\\s*\\w+<)*\\s*|\\bkeyof\\s+)(?:\\w+\\.)?${name}\\b`).test(text)
  );
}

/** The import that a site calls, where that alone decides the types of its parameters. */
export function importedCallee(source: Source, { at }: Site): ReturnType<typeof importOf> {
  const call = source.nodeAt(at);
  if (!call || !isCall(call) || call.typeArguments) return undefined;
  return call.arguments.some(({ type }) => type === 'TSSatisfiesExpression')
    ? undefined
    : importOf(source, call.callee);
}

/** The type of a site's argument, when the function and that type are both declared in the site's own file. */
export function localParameterType(
  source: Source,
  { at }: Site,
  argument: number,
): { body: ES.Span; name?: string } | undefined {
  const declared = (id: ES.Node | undefined): ES.Node | undefined => {
    const found = id?.type === 'Identifier' ? declarationOf(source, id, id.name) : undefined;
    return found && source.parentOf(found);
  };
  const call = source.nodeAt(at);
  if (!call || !isCall(call)) return undefined;
  const ambient = declared(withoutTypes(call.callee));
  const callee = ambient?.type === 'TSDeclareFunction' ? ambient : definitionOf(source, call.callee);
  const given = callee.type === 'TSDeclareFunction' || isFunction(callee) ? callee.params[argument] : undefined;
  const parameter = (given?.type === 'AssignmentPattern' ? given.left : given) as
    { typeAnnotation?: ES.TSTypeAnnotation | null } | undefined;
  const type = parameter?.typeAnnotation?.typeAnnotation;
  if (type?.type === 'TSTypeLiteral') return { body: type };
  const named = type?.type === 'TSTypeReference' ? declared(type.typeName) : undefined;
  if (named?.type === 'TSInterfaceDeclaration' && named.extends.length === 0)
    return { body: named.body, name: named.id.name };
  const isLiteral = named?.type === 'TSTypeAliasDeclaration' && named.typeAnnotation.type === 'TSTypeLiteral';
  return isLiteral ? { body: named.typeAnnotation, name: named.id.name } : undefined;
}

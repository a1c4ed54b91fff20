// The project's own options types.
import type * as ES from 'oxc-parser';
import { importOf } from './bindings.js';
import { isIdentifier } from './draft.js';
import { appendTypeMember } from './lists.js';
import { isCall } from './nodes.js';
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

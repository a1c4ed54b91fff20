// Asks the type checker what a parameter takes, and which of the project's types must gain a key.
/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment -- it cannot see through ts-morph's mixins */
import path from 'node:path';
import { DepthKey } from '@subagent-doctrine/analyzer';
import type { Typing } from '@subagent-doctrine/edits';
import { groupBy } from '@subagent-doctrine/policy';
import {
  Node,
  SyntaxKind,
  type CallExpression,
  type NewExpression,
  type Signature,
  type SourceFile,
  type Type,
} from 'ts-morph';
import type { Question } from './questions.js';
import type { Scope } from './scope.js';
import { loadTypeProject } from './type-project.js';

export interface Answer {
  typing: Typing;
  newKeys?: { file: string; body: { start: number; end: number }; key: string; type: string }[];
}

/** Utility types that pass a new optional key of their first argument on. */
const TRANSPARENT = new Set(['Partial', 'Readonly', 'Omit']);
const VALUE_TYPES = { depth: 'number', env: 'NodeJS.ProcessEnv' };
/** The DOM's and Node's types would take most of the time, and no options type comes from them. */
const OPTIONS_ONLY = { strictNullChecks: true, types: [], lib: ['lib.es2022.d.ts'] };

export function askTypeChecker(questions: Question[], scope: Scope): Map<Question, Answer> {
  const answers = new Map<Question, Answer>();
  for (const group of groupBy(questions, ({ tsconfig }) => tsconfig).values()) {
    const files = group.map(({ file }) => file);
    const project = loadTypeProject(files, group[0].tsconfig, scope, OPTIONS_ONLY);
    for (const question of group)
      answers.set(question, answer(project.getSourceFileOrThrow(question.file), question, scope));
  }
  return answers;
}

function answer(file: SourceFile, question: Question, scope: Scope): Answer {
  const { call: span, argument, path: keys, value } = question;
  const isChecked =
    !/\.[cm]?jsx?$/.test(question.file) ||
    file.getProject().getCompilerOptions().checkJs === true ||
    file.getFullText().includes('@ts-check');
  const call = file.getDescendantAtStartWithWidth(span.start, span.end - span.start);
  if (!isChecked || !(Node.isCallExpression(call) || Node.isNewExpression(call))) return { typing: {} };
  const callee = call.getExpression().getType().getNonNullableType();
  const signatures = Node.isNewExpression(call) ? callee.getConstructSignatures() : callee.getCallSignatures();
  const parameters = signatures.flatMap((signature) => parameterType(signature, argument, call) ?? []);
  if (signatures.length > 0 && parameters.length === 0)
    return { typing: { obstacle: `The function declares no parameter ${argument + 1} to take the depth.` } };

  const given = call.getArguments()[argument];
  const satisfied = Node.isSatisfiesExpression(given) ? (given.getTypeNode()?.getType() ?? []) : [];
  const membersNamed = (types: Type[], key: string): Type[] =>
    types
      .flatMap(objectsIn)
      .flatMap((type) => type.getProperty(key)?.getTypeAtLocation(call) ?? type.getStringIndexType() ?? []);
  const wanted = keys.at(-1);
  if (wanted === undefined) return { typing: typingFor(parameters, value) };

  const holders = keys.slice(0, -1).reduce(membersNamed, parameters.concat(satisfied)).flatMap(objectsIn);
  const names = holders.flatMap((type) => type.getProperties().map((property) => property.getName()));
  const depthKey = new DepthKey(scope.config.depth);
  const spelled =
    wanted === scope.config.depth.key && !names.includes(wanted)
      ? names.find((name) => depthKey.matches(name))
      : undefined;
  const key = spelled ?? wanted;
  const typing = { ...typingFor(membersNamed(holders, key), value), key };

  const lacking = holders.filter((type) => membersNamed([type], key).length === 0 && type.getProperties().length > 0);
  const bodies = lacking.map((type) => (scope.extendsTypes ? extensibleBody(type, scope) : undefined));
  const open = bodies.filter((body) => body !== undefined);
  if (open.length < bodies.length) return { typing: { ...typing, isClosed: true } };
  return { typing, newKeys: open.map((body) => ({ ...body, key, type: VALUE_TYPES[value] })) };
}

function parameterType(signature: Signature, index: number, call: CallExpression | NewExpression): Type | undefined {
  const parameters = signature.getParameters();
  const last = parameters.at(-1)?.getValueDeclaration();
  if (!Node.isParameterDeclaration(last) || !last.isRestParameter() || index < parameters.length - 1)
    return parameters[index]?.getTypeAtLocation(call);
  const rest = last.getType();
  return rest.isTuple() ? rest.getTupleElements()[index - parameters.length + 1] : (rest.getArrayElementType() ?? rest);
}

/** The object types that a value of this type may have. */
function objectsIn(given: Type): Type[] {
  const type = given.isTypeParameter() ? given.getConstraint() : given;
  if (type?.isUnion()) return type.getUnionTypes().flatMap(objectsIn);
  const isObject =
    type && (type.isObject() || type.isIntersection()) && !type.isArray() && type.getCallSignatures().length === 0;
  return isObject ? [type] : [];
}

function typingFor(declared: Type[], value: Question['value']): Typing {
  const types = declared.flatMap((type) => (type.isUnion() ? type.getUnionTypes() : type));
  if (value === 'env') return { takesStrings: types.some((type) => type.getStringIndexType()?.isString()) };
  const takesNumbers = (type: Type): boolean =>
    type.isNumber() || type.isAny() || type.isUnknown() || type.isTypeParameter();
  if (types.length === 0 || types.some(takesNumbers)) return {};
  if (types.some((type) => type.isString())) return { takesStrings: true };
  return { obstacle: `Its depth is declared as ${declared[0]?.getText() ?? ''}, which does not take every number.` };
}

/** The braces of the project's interface or type literal that would give this type a new optional key. */
function extensibleBody(type: Type, scope: Scope): { file: string; body: { start: number; end: number } } | undefined {
  const alias = type.getAliasSymbol()?.getName();
  const [inner] = type.getAliasTypeArguments();
  if (inner && TRANSPARENT.has(alias ?? '')) return extensibleBody(inner, scope);
  if (type.isIntersection())
    return type
      .getIntersectionTypes()
      .map((part) => extensibleBody(part, scope))
      .findLast(Boolean);

  const declaration = type
    .getSymbol()
    ?.getDeclarations()
    .find((node) => Node.isInterfaceDeclaration(node) || Node.isTypeLiteral(node));
  const file = path.resolve(declaration?.getSourceFile().getFilePath() ?? '');
  const brace = declaration?.getFirstChildByKind(SyntaxKind.OpenBraceToken);
  if (
    !declaration ||
    !brace ||
    !/\.[cm]?tsx?$/.test(file) ||
    !scope.owns(file) ||
    scope.whyUnwritable(file) !== undefined
  )
    return undefined;

  const name = alias ?? declaration.asKind(SyntaxKind.InterfaceDeclaration)?.getName();
  if (name !== undefined && scope.listsKeysOf(name)) return undefined;
  // The checker reads a file's BOM as a character, and the analyzer does not.
  const shift = Number(declaration.getSourceFile().getFullText().startsWith('\uFEFF'));
  return { file, body: { start: brace.getStart() - shift, end: declaration.getEnd() - shift } };
}

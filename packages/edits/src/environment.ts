// Processes: the depth travels in an environment that subagentEnv() makes.
import type { Repair } from '@subagent-doctrine/analyzer';
import { isCredentialName } from '@subagent-doctrine/policy';
import type * as ES from 'oxc-parser';
import { definitionOf, hasKey } from './bindings.js';
import { callOf } from './calls.js';
import { argumentAt, changeArgument, changeValue, type Change } from './change.js';
import { callsRuntime, claimsIn, ingredientsOf, isMadeFor } from './claims.js';
import { CannotEdit, type Draft } from './draft.js';
import { insertItem, removeItem } from './lists.js';
import { isCall, isString, nameOf, propertyOf, withoutTypes } from './nodes.js';
import type { Source } from './source.js';

type EnvRepair = Extract<Repair, { kind: 'env' }>;

/** The option that stops a library from adding the parent's variables to a given `env`. */
const NOT_INHERITING: Partial<Record<string, Record<string, string>>> = {
  execa: { extendEnv: 'false' },
  deno: { clearEnv: 'true' },
};

export function setEnvironment(draft: Draft, repair: EnvRepair): void {
  const { source, site } = draft;
  const node = withoutTypes(draft.node);
  if (site.stripsCredentials) releaseClaims(draft, repair);
  const change = environmentChange(draft, repair);
  if (node.type === 'TaggedTemplateExpression') return setOnTag(draft, node, repair, change);

  const call = callOf(draft);
  const argument = argumentAt(call, repair.argument);
  if (argument && repair.given === 'callback' && !site.isWrapperCall) {
    draft.edits.push(insertItem(source, argument, draft.object(draft.entry('env', change.create()))));
  } else changeArgument(draft, call, repair.argument, repair.path, change);
}

function environmentChange(draft: Draft, { library, given }: EnvRepair): Change {
  const { source, site, node } = draft;
  const allowed = site.stripsCredentials ? credentialsNamedIn(source, node) : ['*'];
  const needsCast = source.isTypeScript && (library === 'deno' || site.typing?.takesStrings === true);
  const wrap = (base: string): string =>
    `${draft.use('subagentEnv')}(${base}${allowed.length > 0 ? `, ${allowing(draft, allowed)}` : ''})${needsCast ? ' as Record<string, string>' : ''}`;
  const parent = library === 'deno' ? 'Deno.env.toObject()' : draft.processEnv();
  const siblings = site.stripsCredentials ? NOT_INHERITING[library] : undefined;
  // Such a child has had the parent's variables besides its own, and still needs PATH.
  const keepsParent = siblings !== undefined;

  const bound = boundOptionsOf(source, node);
  const hasBoundEnv = bound !== undefined && hasKey(source, bound, 'env') !== false;
  if (hasBoundEnv && (library !== 'execa' || site.stripsCredentials))
    throw new CannotEdit('Its environment is bound to the function elsewhere, and one given here would override it.');

  const create = (): string => {
    if (site.isWrapperCall && given === 'env' && !site.leaks)
      throw new CannotEdit(
        'Its wrapper gives the child a chosen environment, which one passed from here could widen or replace.',
      );
    // execa merges this with a bound `env`, which the parent's variables must not override.
    const isCleared = ingredientsOf(source, node).some((part) => /^clearEnv: *true$/.test(source.textOf(part)));
    return wrap(hasBoundEnv || isCleared ? '{}' : parent);
  };
  const rewrite = (old: ES.Node): boolean => {
    const made = definitionOf(source, old);
    const isMade = callsRuntime(source, made, 'subagentEnv');
    const base = isMade ? made.arguments[0] : old;
    const isWhole = base === undefined || ingredientsOf(source, base).some((part) => source.textOf(part) === parent);
    if (!isMade) draft.surround(old, (inner) => wrap(keepsParent && !isWhole ? over(draft, parent, inner) : inner));
    else if (keepsParent && !isWhole) addParent(draft, base, parent);
    return true;
  };
  return {
    create,
    derive: (old) => wrap(keepsParent ? over(draft, parent, old) : old),
    rewrite,
    // At a wrapper's caller, `given` speaks of the process inside the wrapper.
    exists: site.isWrapperCall ? undefined : given === 'env',
    holderType: site.isWrapperCall ? '{ env?: NodeJS.ProcessEnv }' : undefined,
    siblings,
  };
}

const over = (draft: Draft, parent: string, own: string): string => draft.object(`...${parent}`, `...${own}`);

function addParent(draft: Draft, base: ES.Node, parent: string): void {
  const first = base.type === 'ObjectExpression' ? base.properties[0] : undefined;
  if (first) draft.edits.push(insertItem(draft.source, first, `...${parent}`));
  else draft.surround(base, (inner) => over(draft, parent, inner));
}

/** The options that a launcher was made with, as in `const run = execa({ cwd })`. */
function boundOptionsOf(source: Source, node: ES.Node): ES.Node | undefined {
  const callee = node.type === 'TaggedTemplateExpression' ? node.tag : isCall(node) ? node.callee : undefined;
  // Options that are bound in the tag itself are edited there.
  if (!callee || (node.type === 'TaggedTemplateExpression' && isCall(callee))) return undefined;
  const made = definitionOf(source, callee);
  const [options] = isCall(made) ? made.arguments : [];
  return options && definitionOf(source, options).type === 'ObjectExpression' ? options : undefined;
}

function setOnTag(draft: Draft, { tag }: ES.TaggedTemplateExpression, { library }: EnvRepair, change: Change): void {
  if (library === 'bun') throw new CannotEdit("Bun's shell takes no options. Add .env(subagentEnv()) to the command.");
  if (isCall(tag)) return changeArgument(draft, tag, 0, ['env'], change);
  const entries = Object.entries({ env: change.create(), ...change.siblings });
  draft.surround(tag, (name) => `${name}(${draft.object(...entries.map(([key, value]) => draft.entry(key, value)))})`);
}

/** subagentEnv() will make the claim, so a nextDepth() on the command line must stop making its own. */
function releaseClaims(draft: Draft, { isClaimed }: EnvRepair): void {
  const { source, node } = draft;
  const claims = claimsIn(source, node);
  const depths = claims.filter((claim) => callsRuntime(source, claim, 'nextDepth'));
  if ((isClaimed && claims.length === 0) || depths.some((claim) => !isMadeFor(source, claim, node)))
    throw new CannotEdit('Its spawn is claimed elsewhere, and subagentEnv() here would claim a second one.');
  for (const claim of depths) draft.replaceOperand(claim, draft.unclaimedDepth());
}

/** The `subagentEnv()` calls behind a node that let every credential through. */
export function findAllowAll(source: Source, node: ES.Node): ES.CallExpression[] {
  return ingredientsOf(source, node)
    .filter((part) => callsRuntime(source, part, 'subagentEnv'))
    .filter(({ arguments: [, options] }) => allowListIn(options)?.elements.some(isWildcard));
}

export function narrowAllowAll(draft: Draft): void {
  const { source } = draft;
  const [call] = findAllowAll(source, draft.node);
  const [base, options] = call?.arguments ?? [];
  const list = allowListIn(options);
  if (!call || !base || !options || !list) throw new CannotEdit('Its list of allowed names is written elsewhere.');
  const kept = list.elements.flatMap((element) => (element && !isWildcard(element) ? source.textOf(element) : []));
  const names = [...new Set([...kept, ...credentialsNamedIn(source, base).map((name) => draft.string(name))])];
  if (names.length > 0) changeValue(draft, list, [], { create: () => `[${names.join(', ')}]` });
  else draft.edits.push(removeItem(call.arguments, options));
}

function allowListIn(options: ES.Node | undefined): ES.ArrayExpression | undefined {
  const list = options?.type === 'ObjectExpression' ? propertyOf(options, 'allow')?.value : undefined;
  return list?.type === 'ArrayExpression' ? list : undefined;
}

const isWildcard = (node: ES.Node | null): boolean => node !== null && isString(node) && /^\*+$/.test(node.value);

function allowing(draft: Draft, names: string[]): string {
  return draft.object(`allow: [${names.map((name) => draft.string(name)).join(', ')}]`);
}

/** The variables that are set by name and are credentials, or that hold one under another name. */
function credentialsNamedIn(source: Source, node: ES.Node): string[] {
  const isCredential = (part: ES.Node): boolean =>
    part.type === 'MemberExpression' && nameOf(part.object) === 'env' && isCredentialName(nameOf(part) ?? '');
  const parts = ingredientsOf(source, node);
  const variables = parts.flatMap((part) => {
    if (part.type === 'Property') return { name: nameOf(part), value: part.value };
    return part.type === 'Identifier' ? assignedFields(source, part.name) : [];
  });
  const names = variables.flatMap(({ name = 'env', value }) =>
    name !== 'env' && (isCredentialName(name) || ingredientsOf(source, value).some(isCredential)) ? name : [],
  );
  return [...new Set(names)];
}

/** What is set on a variable after it is made, as in `env.API_KEY = key`. */
function assignedFields(source: Source, variable: string): { name: string | undefined; value: ES.Node }[] {
  return source.mentionsOf(variable).flatMap((id) => {
    const [field, assignment] = source.ancestorsOf(id);
    const isAssigned = assignment?.type === 'AssignmentExpression' && field && assignment.left === field;
    return isAssigned ? { name: nameOf(field), value: assignment.right } : [];
  });
}

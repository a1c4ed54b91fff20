// A declared child gets the adapter. A run gets the framework's own carrier, which leaves the rest of its handler alone.
import type { Repair } from '@subagent-doctrine/analyzer';
import type * as ES from 'oxc-parser';
import { definitionOf, hasKey } from './bindings.js';
import { argumentAt, callOf, changeArgument, changeValue } from './change.js';
import { CannotEdit, type Draft } from './draft.js';
import { isCall, isFunction, isText, nameOf, propertyOf, withoutTypes, type Call } from './nodes.js';
import { installed } from './packages.js';
import { depthLine } from './prompts.js';

export function carryInFramework(draft: Draft, { framework, form }: Extract<Repair, { kind: 'framework' }>): void {
  const adapt = (inner: string): string =>
    `${draft.use('withDoctrine', `adapters/${framework === 'claude-agent-sdk' ? 'claude' : framework}`)}(${inner})`;
  if (form === 'as-tool') return draft.surround(draft.node, adapt);
  if (form === 'run') return carryInRun(draft, framework, callOf(draft));

  const isClaude = framework === 'claude-agent-sdk';
  const { node } = draft;
  // Without the call that takes the definition, the definition itself is all there is to edit.
  if (!isCall(node))
    return changeValue(draft, node, [isClaude ? 'prompt' : 'systemPrompt'], depthLine(draft, draft.unclaimedDepth()));
  changeArgument(draft, node, 0, isClaude ? ['options'] : [], { create: () => adapt(''), derive: adapt });
}

function carryInRun(draft: Draft, framework: string, call: Call): void {
  const { source, config } = draft;
  const depth = draft.nextDepth();
  const inContext = (index: number, name: string): void =>
    changeArgument(draft, call, index, [name, config.depth.key], { create: () => depth });
  const inText = (index: number, ...path: string[]): void =>
    changeArgument(draft, call, index, path, depthLine(draft, depth));
  // A context that exists may be an instance, or be shared so that tools can change it. A copy would be neither.
  const isFree = (index: number, name: string): boolean => {
    const options = argumentAt(call, index);
    if (!options || hasKey(source, options, name) === false) return true;
    const literal = withoutTypes(options);
    return literal.type === 'ObjectExpression' && propertyOf(literal, name)?.value.type === 'ObjectExpression';
  };
  const options = definitionOf(source, argumentAt(call, 0) ?? call);
  const prompt = options.type === 'ObjectExpression' ? propertyOf(options, 'prompt')?.value : undefined;

  if (framework === 'langgraph') return inContext(1, 'configurable');
  if (framework === 'openai-agents') {
    if (isFree(2, 'context')) return inContext(2, 'context');
    if (mayBeText(draft, argumentAt(call, 1))) return inText(1);
  } else if (framework === 'ai') {
    const name =
      parseInt(installed(source.file, 'ai')?.version ?? '6') >= 7 ? 'runtimeContext' : 'experimental_context';
    const takesContext = !/^(?:generate|stream)(?:Object)?$/.test(nameOf(call.callee) ?? '');
    if (takesContext && isFree(0, name)) return inContext(0, name);
    if (mayBeText(draft, prompt)) return inText(0, 'prompt');
    if (call.callee.type !== 'MemberExpression' && options.type === 'ObjectExpression') return inText(0, 'system');
  } else if (!prompt || mayBeText(draft, prompt)) return inText(0, 'prompt');
  throw new CannotEdit(
    "Its input is not text, and its options have no free place. Wrap its tool in the adapter's withDoctrine().",
  );
}

/** These frameworks also take a list or a stream of messages in place of the text. */
function mayBeText({ source }: Draft, node: ES.Node | undefined): boolean {
  if (!node) return false;
  const value = definitionOf(source, node);
  if (isText(value)) return true;
  const made = isCall(value) ? definitionOf(source, value.callee) : undefined;
  if (
    value.type === 'ArrayExpression' ||
    value.type === 'NewExpression' ||
    (made && isFunction(made) && made.generator)
  )
    return false;
  return !/messages|items|history|state|stream|queue|iter/i.test(source.textOf(node));
}

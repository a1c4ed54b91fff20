// Finds conversation history and credentials in what a task would hand to a child.
import { credentialTest, isAllowedName, isCredentialName } from '@subagent-doctrine/policy';
import { policy } from './scope.js';
import type { Task } from './types.js';
import { DoctrineViolation } from './violation.js';

const USER = /^(?:user|human|HumanMessage)$/i;
const ASSISTANT = /^(?:assistant|ai|model|AIMessage(?:Chunk)?)$/i;
const BODY_FIELDS = ['content', 'parts', 'text', 'message', 'tool_calls', 'kwargs'];
/** KEY by itself is more often a column or a lookup key. */
const VARIABLE_NAME = /^(?!KEY$)[A-Z][A-Z0-9_]*$/;

/** A label that is safe to put in an event. */
export function withoutSecret(label: string): string {
  return credentialTest([], process.env)(label) ? '(withheld: it holds a credential)' : label;
}

/** `handed` is plain JSON data. The message names the place and never the value. */
export function findLeak(handed: object, allow: Task['allow'] = []): DoctrineViolation | undefined {
  const { allowEnv, allowHistory } = policy().config.context;
  const holdsSecret = allow.includes('credentials') ? undefined : credentialTest(allowEnv, process.env);
  const isVariable = (key: string) => VARIABLE_NAME.test(key) && isCredentialName(key) && !isAllowedName(key, allowEnv);

  const pending: [place: string, key: string, value: unknown][] = Object.entries(handed).map(([key, value]) => [
    key,
    key,
    value,
  ]);
  for (const [place, key, value] of pending) {
    if (typeof value === 'string') {
      if (holdsSecret && value !== '' && (isVariable(key) || holdsSecret(value))) return leak(place, 'credentials');
      pending.push([place, key, embeddedJson(value)]);
    } else if (typeof value === 'object' && value !== null) {
      const isList = Array.isArray(value);
      if (isList && !allowHistory && !allow.includes('history') && isHistory(value)) return leak(place, 'history');
      for (const [name, item] of Object.entries(value)) {
        if (!isList && holdsSecret?.(name)) return leak(place, 'credentials');
        pending.push([isList ? `${place}[${name}]` : `${place}.${name}`, name, item]);
      }
    }
  }
  return undefined;
}

function leak(place: string, kind: 'history' | 'credentials'): DoctrineViolation {
  const what = kind === 'history' ? 'conversation history' : 'a credential';
  return new DoctrineViolation(
    'CONTEXT_LEAK',
    `"${place}" holds ${what}. Give the child only its task, or add allow: ['${kind}'].`,
  );
}

/** One user message by itself is a prompt. */
function isHistory(list: unknown[]): boolean {
  if (hasPairOf(list, USER) && hasPairOf(list, /^(?:assistant|ai)$/)) return true;
  const speakers = list.map(speakerOf);
  return speakers.some((name) => ASSISTANT.test(name)) || speakers.filter((name) => USER.test(name)).length > 1;
}

/** LangChain also takes `['human', 'Hello']`. A row of a plain table can look the same, so it takes both speakers. */
function hasPairOf(list: unknown[], speaker: RegExp): boolean {
  return list.some(
    (item) => Array.isArray(item) && item.length === 2 && item.every(isText) && speaker.test(item[0] ?? ''),
  );
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

/** Knows the message shapes of Anthropic, OpenAI, Gemini, the AI SDK and LangChain. */
function speakerOf(item: unknown): string {
  if (typeof item !== 'object' || item === null || !BODY_FIELDS.some((field) => field in item)) return '';
  const { role, type, id } = item as Record<string, unknown>;
  const speaker: unknown = role ?? (Array.isArray(id) ? id.at(-1) : type);
  return typeof speaker === 'string' ? speaker : '';
}

/** Serialised messages, alone or with words around them. */
function embeddedJson(text: string): unknown {
  if (!/"(?:role|type)"\s*:/.test(text)) return undefined;
  const list = text.slice(text.search(/\[\s*\{/), text.lastIndexOf(']') + 1);
  return parseOrSkip(text) ?? parseOrSkip(list) ?? parseOrSkip(`[${text.trim().replaceAll('\n', ',')}]`);
}

function parseOrSkip(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

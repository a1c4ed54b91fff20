import { parseSource, SOURCE_FILE } from '@subagent-doctrine/analyzer';
import { Visitor, type Node, type Span } from 'oxc-parser';
import { ABOUT_AGENTS, ABOUT_SUBAGENTS, ABOUT_TURNS, DEPTH_NAME, WORTH_READING } from './names.js';

/** A function, or a method as `Class.method`. */
export interface Definition extends Span {
  file: string;
  name: string;
  /** The name by which it is called. */
  word: string;
  /** A method's class, and what that extends or implements. */
  owner?: string;
  base?: string;
  isPrivate?: boolean;
  /** The names that it calls. */
  calls: Set<string>;
  /** It awaits in a loop that speaks of turns or tool calls. */
  takesTurns: boolean;
}

/** What the source says on its face, before any call is followed. */
export interface Clues {
  definitions: Definition[];
  /** Names imported from packages. */
  imports: { specifier: string; name: string }[];
  /** Short strings that could be a path or a command. */
  strings: Set<string>;
  /** Folders named right after the home folder, as "~/name". */
  homeFolders: string[];
  /** One entry for each sighting. */
  depthKeys: string[];
  depthVariables: string[];
  /** The value that a depth takes when it is absent. */
  depthFallbacks: { name: string; value: number }[];
}

const MAX_PATH_LENGTH = 200;
const HOME_FOLDER = /(?:homedir\(\)|env\.HOME)(?:\s*,\s*['"`]|\}\/)([\w.-]+)/g;

export function liesIn(definition: Definition | undefined, { file, start }: { file: string; start: number }): boolean {
  return definition?.file === file && definition.start <= start && start < definition.end;
}

export function gatherClues(sources: ReadonlyMap<string, string>): Clues {
  const clues: Clues = {
    definitions: [],
    imports: [],
    strings: new Set(),
    homeFolders: [],
    depthKeys: [],
    depthVariables: [],
    depthFallbacks: [],
  };
  for (const [file, text] of sources) {
    if (!SOURCE_FILE.test(file) || !WORTH_READING.test(text)) continue;
    const { program } = parseSource(file, text);
    try {
      createVisitor(file, text, clues).visit(program);
    } catch (error) {
      // The analysis reports a file that is nested too deeply.
      if (!(error instanceof RangeError)) throw error;
    }
    if (/memory/i.test(text))
      for (const [, name = ''] of text.matchAll(HOME_FOLDER)) clues.homeFolders.push(`~/${name}`);
  }
  return clues;
}

function createVisitor(file: string, text: string, clues: Clues): Visitor {
  const isAboutSubagents = ABOUT_SUBAGENTS.test(text);

  const definitions: Definition[] = [];
  const around = (node: Span): Definition[] =>
    definitions.filter(({ start, end }) => start <= node.start && node.end <= end);

  function define(
    word: string | undefined,
    { start, end }: Span,
    method?: Pick<Definition, 'owner' | 'base' | 'isPrivate'>,
  ): void {
    if (word === undefined) return;
    const name = method ? `${method.owner ?? ''}.${word}` : word;
    const definition = { file, name, word, ...method, start, end, calls: new Set<string>(), takesTurns: false };
    for (const list of [definitions, clues.definitions]) list.push(definition);
  }

  function noteLoop(loop: Span): void {
    const body = text.slice(loop.start, loop.end);
    const definition = /\bawait\b/.test(body) && ABOUT_TURNS.test(body) && around(loop).at(-1);
    if (definition) definition.takesTurns = true;
  }

  function noteString(value: unknown): void {
    if (typeof value === 'string' && value.length < MAX_PATH_LENGTH && !value.includes('\n')) clues.strings.add(value);
  }

  function noteFallback(read: Node, fallback: Node): void {
    const name = nameOf(read);
    if (name === undefined || !DEPTH_NAME.test(name) || fallback.type !== 'Literal') return;
    const value = Number(fallback.value ?? Number.NaN);
    if (isAboutSubagents || ABOUT_AGENTS.test(name)) clues.depthFallbacks.push({ name, value });
  }

  return new Visitor({
    FunctionDeclaration: (node) => define(node.id?.name, node),
    VariableDeclarator({ id, init }) {
      if (init?.type === 'ArrowFunctionExpression' || init?.type === 'FunctionExpression') define(nameOf(id), init);
    },
    ClassDeclaration({ id, body, superClass, implements: [declared] = [] }) {
      const base = superClass ?? declared?.expression;
      for (const member of body.body) {
        if (!id || member.type !== 'MethodDefinition') continue;
        const isPrivate = member.accessibility === 'private';
        define(nameOf(member.key), member, { owner: id.name, base: base && nameOf(base), isPrivate });
      }
    },
    CallExpression(node) {
      for (const { calls } of around(node)) calls.add(nameOf(node.callee) ?? '');
    },
    WhileStatement: noteLoop,
    DoWhileStatement: noteLoop,
    ForStatement: noteLoop,
    ImportDeclaration({ source: { value: specifier }, specifiers }) {
      if (/^(?:[.#~]|@\/|node:)/.test(specifier)) return;
      for (const one of specifiers) {
        if (one.type === 'ImportSpecifier') clues.imports.push({ specifier, name: nameOf(one.imported) ?? '' });
      }
    },
    Literal: (node) => noteString(node.value),
    TemplateElement: (node) => noteString(node.value.cooked),
    ObjectExpression({ properties }) {
      for (const property of properties) {
        if (property.type !== 'Property') continue;
        const name = nameOf(property.key);
        if (name === undefined || !DEPTH_NAME.test(name)) continue;
        // A plain "depth" is as often a tree walk's, so it counts only where subagent code adds to it.
        const isCounted = isAboutSubagents && text.slice(property.start, property.end).includes('+');
        if (!isCounted && !ABOUT_AGENTS.test(name)) continue;
        (name === name.toUpperCase() ? clues.depthVariables : clues.depthKeys).push(name);
      }
    },
    MemberExpression(node) {
      const name = nameOf(node) ?? '';
      const isDepth = DEPTH_NAME.test(name) && (isAboutSubagents || ABOUT_AGENTS.test(name));
      if (isDepth && nameOf(node.object) === 'env') clues.depthVariables.push(name);
    },
    LogicalExpression: ({ left, right }) => noteFallback(left, right),
    ConditionalExpression: ({ consequent, alternate }) => noteFallback(consequent, alternate),
  });
}

/** The last name in `a`, `a?.b`, `a['b']` or `Number(a.b)`. */
function nameOf(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  if (node.type === 'MemberExpression') return nameOf(node.property);
  if (node.type === 'ChainExpression') return nameOf(node.expression);
  const isConversion = node.type === 'CallExpression' && /^(?:Number|parseInt)$/.test(nameOf(node.callee) ?? '');
  return isConversion && node.arguments[0] ? nameOf(node.arguments[0]) : undefined;
}

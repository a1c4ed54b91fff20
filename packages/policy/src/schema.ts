import * as v from 'valibot';
import { DEFAULTS, RULE_NAMES } from './config.js';

const text = v.pipe(v.string('a string'), v.nonEmpty('a string that is not empty'));
const texts = v.array(text, 'a list of strings');
const WHOLE = 'a whole number, 0 or more';
const wholeNumber = v.pipe(v.number(WHOLE), v.integer(WHOLE), v.minValue(0, WHOLE));
const POSITIVE = 'a whole number, 1 or more';
const positiveNumber = v.pipe(v.number(POSITIVE), v.integer(POSITIVE), v.minValue(1, POSITIVE));
const flag = v.boolean('true or false');
const symbol = v.pipe(text, v.regex(/^.+#.+$/, '"glob#name"'));
const symbols = v.array(symbol, 'a list of "glob#name" strings');

function oneOf<const T extends string[]>(...options: T) {
  return v.picklist(options, `one of ${options.map((option) => `"${option}"`).join(', ')}`);
}

function key<S extends v.GenericSchema>(schema: S, fallback: v.InferInput<S>, description: string) {
  return v.optional(v.pipe(schema, v.description(description)), fallback);
}

function section<E extends v.ObjectEntries>(entries: E) {
  return v.strictObject(entries, 'an object');
}

const depth = section({
  key: key(text, DEFAULTS.depth.key, "The key that carries a child's level. Its camelCase and --flag forms count too."),
  env: key(text, DEFAULTS.depth.env, "The environment variable that carries a child's level."),
  orchestrator: key(wholeNumber, DEFAULTS.depth.orchestrator, "The orchestrator's level."),
  limit: v.optional(
    v.pipe(wholeNumber, v.description('The deepest level that needs no announcement. By default orchestrator + 1.')),
  ),
  maxLeaves: key(wholeNumber, DEFAULTS.depth.maxLeaves, 'The most leaves that a subagent may announce. 0 allows none.'),
});

const writer = section({
  call: v.pipe(symbol, v.description('"glob#name" or "package#name".')),
  pathArg: v.optional(v.pipe(wholeNumber, v.description('The index of the path. Without it every call is a write.'))),
});
const writers = v.array(v.union([symbol, writer], '"glob#name", or an object with "call"'), 'a list');

const memoryRoot = section({
  root: v.pipe(text, v.description('A folder, relative to this file. "~" is the home folder.')),
  canonical: key(texts, DEFAULTS.memory.canonical, 'Canonical files and folders under it, as in .gitignore.'),
});

const memory = section({
  root: key(text, DEFAULTS.memory.root, 'The folder that holds memory, relative to this file. "~" is the home folder.'),
  canonical: key(texts, DEFAULTS.memory.canonical, 'Canonical files and folders under root, as in .gitignore.'),
  also: key(v.array(memoryRoot, 'a list of objects'), [], 'More roots, each with its own patterns.'),
  temp: key(text, DEFAULTS.memory.temp, "The subagents' folder, relative to root. Nothing under it is canonical."),
  paths: key(symbols, [], 'Constants, functions and methods ("glob#name") whose value is a canonical path.'),
  writers: key(writers, [], 'Functions and methods that write memory which is not behind fs.'),
  onWrite: key(oneOf('ignore', 'throw'), 'ignore', "What the runtime does with a subagent's write to memory."),
  strict: key(flag, false, 'Whether even the orchestrator writes only inside commitMemory().'),
});

const context = section({
  allowEnv: key(texts, [], 'Credential variables that children may inherit.'),
  allowHistory: key(flag, false, 'Whether a child may be given the conversation, as a fork is.'),
});

const limits = section({
  running: v.optional(v.pipe(positiveNumber, v.description('The most subagents that run at once, leaves aside.'))),
  total: v.optional(v.pipe(wholeNumber, v.description('The most subagents and leaves under one orchestrator.'))),
  timeoutMs: v.optional(v.pipe(positiveNumber, v.description('The time-out of a task that has none.'))),
});

const spawner = section({
  call: v.optional(v.pipe(text, v.description('"glob#name", "package#name" or a bare name.'))),
  depthArg: v.optional(v.pipe(wholeNumber, v.description('The index of a positional depth.'))),
  runs: v.optional(v.pipe(wholeNumber, v.description('The index of the argument whose functions run as the child.'))),
  when: v.optional(v.pipe(text, v.description('A dotted path. It is a spawn only if the first argument has it.'))),
  command: v.optional(v.pipe(text, v.description('A program that starts a subagent.'))),
});

const rules = section(v.entriesFromList(RULE_NAMES, v.optional(oneOf('off', 'warn', 'error'))));

/** The one definition behind both validation and `schema.json`. */
export const configSchema = section({
  $schema: v.optional(text),
  orchestrator: key(texts, DEFAULTS.orchestrator, "The orchestrator's module: the only code that may write memory."),
  subagents: key(texts, [], 'Subagent entry points beyond the inferred ones: "glob" or "glob#name".'),
  depth: v.optional(depth, {}),
  memory: v.optional(memory, {}),
  context: v.optional(context, {}),
  limits: v.optional(limits, {}),
  enforce: key(flag, true, 'When false, the runtime and the hooks let a violation happen and only report it.'),
  log: key(flag, true, 'Whether events are appended to events.jsonl in memory.temp.'),
  spawners: key(v.array(spawner, 'a list of objects'), [], 'More spawn routes, each with a "call" or a "command".'),
  notSpawners: key(texts, [], 'Functions that only look like spawners: "glob#name", "package#name" or a bare name.'),
  guards: key(symbols, [], 'Project functions ("glob#name") that enforce the depth limit.'),
  rules: key(rules, {}, 'Severities for the check command. Warnings do not fail it.'),
  ignore: key(texts, [], 'Files to skip, besides .gitignore, node_modules and tests.'),
});

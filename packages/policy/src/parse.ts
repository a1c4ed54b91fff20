import { dirname } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser';
import * as v from 'valibot';
import { ConfigError, type Config } from './config.js';
import { configSchema } from './schema.js';
import { findSlips } from './slips.js';

type Parsed = v.InferOutput<typeof configSchema>;
type Issue = v.BaseIssue<unknown>;

/** JSON that may have comments and trailing commas. `problem` says where it is not valid. */
export function parseJson(text: string, allowEmptyContent = false): { value?: unknown; problem?: string } {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent });
  const [first] = errors;
  if (!first) return { value };

  const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  const place = `line ${lines.length}, column ${(lines.at(-1) ?? '').length + 1}`;
  return { problem: `not valid JSON at ${place}: ${cause.toLowerCase()}` };
}

export function parseConfig(source: string, file: string): Config {
  const text = source.replace(/^\uFEFF/, '');
  const { value, problem } = parseJson(text);
  const problems = problem === undefined ? repeatedKeys(text) : [problem];
  if (problems.length > 0) throw new ConfigError(file, problems);
  return validateConfig(value, file, dirname(file));
}

export function validateConfig(value: unknown, file: string, root: string): Config {
  const lists = listsInPlaceOfObjects(value);
  if (lists.length > 0) throw new ConfigError(file, lists);
  const result = v.safeParse(configSchema, value, { abortPipeEarly: true });
  if (!result.success)
    throw new ConfigError(
      file,
      result.issues.map((issue) => describe(issue)),
    );

  const { depth, spawners } = result.output;
  const problems = conflicts(result.output);
  if (problems.length > 0) throw new ConfigError(file, problems);
  delete result.output.$schema;
  const config: Config = {
    ...result.output,
    depth: { ...depth, limit: depth.limit ?? depth.orchestrator + 1 },
    spawners: spawners as Config['spawners'],
  };
  const slips = findSlips(config, root);
  if (slips.length > 0) throw new ConfigError(file, slips);
  return config;
}

/** JSON keeps the last of two equal keys, which would drop a setting without a word. */
function repeatedKeys(text: string): string[] {
  const keys: string[] = [];
  visit(text, {
    onObjectProperty: (name, _offset, _length, _line, _column, parent) => void keys.push(label([...parent(), name])),
  });
  return keys.filter((key, index) => keys.indexOf(key) !== index).map((key) => `${key} is given twice`);
}

/** Valibot takes an empty list for an empty object. */
function listsInPlaceOfObjects(value: unknown): string[] {
  if (Array.isArray(value)) return ['the config must be an object, not a list'];
  return Object.entries(value ?? {})
    .filter(([name, section]) => Array.isArray(section) && keysAt([name]).length > 0)
    .map(([name]) => `"${name}" must be an object, not a list`);
}

function conflicts({ depth, spawners }: Parsed): string[] {
  const problems = spawners.flatMap(({ call, command, depthArg, runs, when }, index) => {
    const name = `"spawners[${index}]"`;
    if ((call === undefined) === (command === undefined)) return `${name} needs either "call" or "command"`;
    if (command !== undefined && when !== undefined) return `${name}: "when" goes with "call"`;
    const hasArguments = depthArg !== undefined || runs !== undefined;
    return command !== undefined && hasArguments ? `${name}: "depthArg" and "runs" go with "call"` : [];
  });
  if (depth.limit !== undefined && depth.limit < depth.orchestrator) {
    problems.push(`"depth.limit" must be at least "depth.orchestrator" (${depth.orchestrator}), not ${depth.limit}`);
  }
  return problems;
}

function describe(issue: Issue, outer: (string | number)[] = []): string {
  const path = [...outer, ...(issue.path?.map((item) => item.key as string | number) ?? [])];
  // An object that fits no arm of a union has its own fault inside.
  const inner = issue.issues?.find((each) => each.path !== undefined);
  if (inner) return describe(inner, path);
  if (issue.expected === 'never') {
    const parent = path.slice(0, -1);
    const nearest = closest(String(path.at(-1)), keysAt(parent));
    return `unknown key ${label(path)}. The nearest valid key is ${label([...parent, nearest])}`;
  }
  if (issue.type === 'strict_object' && issue.input === undefined) return `${label(path)} is missing`;
  const problem = `${label(path)} must be ${issue.message}, not ${JSON.stringify(issue.input)}`;
  if (issue.type !== 'picklist' || typeof issue.input !== 'string') return problem;
  return `${problem}. The nearest valid value is ${closest(issue.input, issue.message.match(/"\w+"/g) ?? [])}`;
}

function label(path: (string | number)[]): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  return path.length === 0 ? 'the config' : `"${steps.join('').slice(1)}"`;
}

interface SchemaNode {
  wrapped?: SchemaNode;
  item?: SchemaNode;
  options?: readonly unknown[];
  entries?: Partial<Record<string, SchemaNode>>;
}

function keysAt(path: (string | number)[]): string[] {
  let node: SchemaNode | undefined = configSchema as SchemaNode;
  for (const step of path) {
    node = typeof step === 'number' ? node?.item : node?.entries?.[step];
    node = node?.wrapped ?? (node?.options?.at(-1) as SchemaNode | undefined) ?? node;
  }
  return Object.keys(node?.entries ?? {});
}

// A Markdown agent file, as the call that declares its agent to its host: `agentFile({ ...frontMatter, prompt })`.
import path from 'node:path';
import { readFrontMatter, type FrontMatter } from '@subagent-doctrine/policy';
import { Builder } from '../../ir/builder.js';
import type { Extraction } from '../../ir/language.js';
import type { Expr, Span } from '../../ir/nodes.js';
import { javascript } from '../javascript/index.js';
import { IN_CLAUDE_PROJECT, IN_OPENCODE } from './agent-paths.js';

const CLAUDE = { module: '@anthropic-ai/claude-code', fields: ['name', 'tools', 'disallowedTools'] };
const OPENCODE = { module: '@opencode-ai/sdk', fields: ['name', 'mode', 'disable', 'tools', 'permission'] };

export function extractAgentFile(name: string, text: string): Extraction {
  const builder = new Builder(name, text, javascript);
  const { file } = builder;
  const unreadable = (message: string): Extraction => ({ file, error: { offset: 0, message } });
  const matter = readFrontMatter(text);
  if (!matter && text.includes('\0'))
    return unreadable('holds NUL bytes, as UTF-16 with no BOM does. Save it as UTF-8');
  // A README among the agents has no front matter at all.
  if (!matter) return { file };
  if (matter.bodyStart === undefined) return unreadable('has front matter with no closing "---"');
  const host = IN_OPENCODE.test(name) ? OPENCODE : CLAUDE;
  let fields: Record<string, unknown>;
  try {
    fields = fieldsOf(matter, host.fields);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return unreadable(`has front matter that does not parse: ${error.message}`);
  }
  // To Claude Code a project's file with no name is a note. A plugin's takes its file's name.
  if (fields.name === undefined && IN_CLAUDE_PROJECT.test(name)) return { file };

  const [own = path.basename(name, '.md')] = [fields.name].flat().filter((each) => typeof each === 'string');
  const firstLine = /^.*/.exec(text.slice(matter.start, matter.end))?.[0] ?? '';
  const at = { start: matter.start, end: matter.start + firstLine.length };
  const definition = build(builder, at, { ...fields, name: own, prompt: text.slice(matter.bodyStart) });
  builder.call(at, builder.member(at, builder.import(at, host.module), 'agentFile'), [definition]);
  file.top.name = own;
  return { file };
}

/** Tools come as a list, as a record, or as one line such as "Read, Agent(a, b)". */
function fieldsOf(matter: FrontMatter, names: string[]): Record<string, unknown> {
  const entries = names.map((name): [string, unknown] => {
    const value = matter.value(name);
    return [
      name,
      /tools$/i.test(name) && typeof value === 'string' ? (value.match(/[^\s,(]+(?:\([^)]*\))?/g) ?? []) : value,
    ];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function build(builder: Builder, at: Span, value: unknown): Expr {
  if (Array.isArray(value))
    return builder.array(
      at,
      value.map((item) => build(builder, at, item)),
    );
  if (typeof value !== 'object' || value === null) return builder.literal(at, String(value));
  const object = builder.object(at);
  for (const [key, inner] of Object.entries(value)) builder.addEntry(object, key, build(builder, at, inner));
  return object;
}

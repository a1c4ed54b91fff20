// Markdown agent files: front matter that lists the child's tools, then its prompt.
import { createRequire } from 'node:module';
import path from 'node:path';
import { holdsTokenShape, type Config } from '@subagent-doctrine/policy';
import { isAgentTool } from '../../models/frameworks.js';
import type { FileError, Finding, Spawn } from '../../report.js';
import type { DepthKey } from '../../effects/depth-key.js';
import { spawningToolText } from '../../rules/no-nested-spawn.js';
import { problemWith } from '../../rules/valid-subagent-depth.js';

export interface AgentFile {
  findings: Finding[];
  spawns: Spawn[];
  errors: FileError[];
}

const FRONT_MATTER = /^\s*---[ \t]*\r?\n((?:.*\r?\n)*?)---[ \t]*(?:\r?\n|$)/;

export function judgeAgentFile(file: string, text: string, { depth }: Config, depthKey: DepthKey): AgentFile {
  const [whole, matter] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || matter === undefined) {
    // A README among the agents has no front matter at all.
    const errors = /^\s*---\s/.test(text) ? [{ file, line: 1, message: 'has front matter with no closing "---"' }] : [];
    return { findings: [], spawns: [], errors };
  }
  let fields: Fields;
  try {
    fields = { name: field(matter, 'name'), tools: field(matter, 'tools'), denied: field(matter, 'disallowedTools') };
  } catch (error) {
    return {
      findings: [],
      spawns: [],
      errors: [
        {
          file,
          line: 1,
          message: `has front matter that does not parse: ${(error as Error).message.replace(/ at line.*/s, '')}`,
        },
      ],
    };
  }

  const name = fields.name?.[0] ?? path.basename(file, '.md');
  const child = `The agent "${name}"`;
  const start = text.indexOf(matter, text.indexOf('\n', text.indexOf('---')));
  const line = text.slice(0, start).split('\n').length;
  const length = /^.*/.exec(matter)?.[0].length ?? 0;
  const place = { file, line, column: 1, endLine: line, endColumn: length + 1, start, end: start + length };
  const findings: Finding[] = [];
  const report = (rule: Finding['rule'], problem: string, advice: string): void =>
    void findings.push({ ...place, rule, problem, advice, chain: [], sites: [], within: name });

  const body = text.slice(whole.length);
  const given = depthKey.valuesIn(body);
  const advice = `Put the line "${depth.key}: ${depth.orchestrator + 1}" in its prompt, below the front matter.`;
  if (given.length === 0)
    report('require-subagent-depth', `${child} is declared without ${depth.key}, so it cannot know its level.`, advice);
  const parents = [{ level: depth.orchestrator, isAnnounced: false }];
  const wrong = given
    .slice(0, 1)
    .map((literal) =>
      /^[\w.-]+$/.test(literal) ? problemWith({ literal: literal.replace(/\.$/, '') }, parents, depth) : undefined,
    )
    .find(Boolean);
  if (wrong !== undefined && depth.limit > depth.orchestrator) report('valid-subagent-depth', wrong, advice);

  const isInherited = fields.tools === undefined || fields.tools.includes('*');
  const tool = isInherited ? 'Agent' : fields.tools?.find(isAgentTool);
  if (depth.limit === depth.orchestrator) {
    report(
      'no-nested-spawn',
      `${child} is a subagent, but depth.limit is ${depth.limit}, which forbids every spawn.`,
      'Remove it, or raise depth.limit.',
    );
  } else if (tool !== undefined && !fields.denied?.some(isAgentTool) && depth.limit === depth.orchestrator + 1) {
    const wording = spawningToolText(child, { name: tool, isInherited }, depth.limit);
    report('no-nested-spawn', wording.problem, wording.advice);
  }
  if (holdsTokenShape(body))
    report('no-context-leak', `${child} has a credential (a token) in its prompt.`, 'Leave it out.');

  const depthState = given.length > 0 ? 'carried' : 'missing';
  const spawn: Spawn = {
    ...place,
    route: 'agent-file',
    levels: [depth.orchestrator],
    depth: depthState,
    name,
    within: name,
    wrapper: false,
    reachedBy: [],
    starts: [],
  };
  return { findings, spawns: [spawn], errors: [] };
}

type Fields = Record<'name' | 'tools' | 'denied', string[] | undefined>;

/** Each field is parsed alone: Claude Code accepts descriptions that are not valid YAML, and people write them. */
function field(matter: string, name: string): string[] | undefined {
  const [source] =
    new RegExp(`^["']?${name}["']?[ \\t]*:.*(?:\\r?\\n(?:[ \\t#\\]-].*)?(?=\\r?\\n|$))*`, 'm').exec(matter) ?? [];
  if (source === undefined) return undefined;
  if (/:\s*\*\s*$/.test(source)) return ['*'];
  const { parse } = createRequire(import.meta.url)('yaml') as typeof import('yaml');
  const value = (parse(source, { logLevel: 'error', schema: 'failsafe' }) as Record<string, unknown>)[name];
  if (Array.isArray(value)) return value.map(String);
  if (typeof value !== 'string' || value === '') return undefined;
  return name === 'name' ? [value] : (value.match(/[^\s,(]+(?:\([^)]*\))?/g) ?? []);
}

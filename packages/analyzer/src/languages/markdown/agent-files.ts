// Markdown agent files: front matter that lists the child's tools, then its prompt.
import path from 'node:path';
import { holdsTokenShape, readFrontMatter, type Config, type FrontMatter } from '@subagent-doctrine/policy';
import { Lines } from '../../lines.js';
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

interface Fields {
  name?: string;
  tools?: string[];
  denied?: string[];
}

export function judgeAgentFile(file: string, text: string, { depth }: Config, depthKey: DepthKey): AgentFile {
  const unreadable = (message: string): AgentFile => ({
    findings: [],
    spawns: [],
    errors: [{ file, line: 1, message }],
  });
  const matter = readFrontMatter(text);
  if (!matter && text.includes('\0'))
    return unreadable('holds NUL bytes, as UTF-16 with no BOM does. Save it as UTF-8');
  // A README among the agents has no front matter at all.
  if (!matter) return { findings: [], spawns: [], errors: [] };
  if (matter.bodyStart === undefined) return unreadable('has front matter with no closing "---"');
  let fields: Fields;
  try {
    fields = fieldsOf(matter);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return unreadable(`has front matter that does not parse: ${error.message}`);
  }

  const name = fields.name ?? path.basename(file, '.md');
  const child = `The agent "${name}"`;
  const firstLine = /^.*/.exec(text.slice(matter.start, matter.end))?.[0] ?? '';
  const place = new Lines(text).placeOf(file, matter.start, matter.start + firstLine.length);
  const findings: Finding[] = [];
  const report = (rule: Finding['rule'], problem: string, advice: string): void =>
    void findings.push({ ...place, rule, problem, advice, chain: [], sites: [], within: name });

  const body = text.slice(matter.bodyStart);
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

function fieldsOf(matter: FrontMatter): Fields {
  const [name] = [matter.field('name')].flat();
  return { name, tools: toolsIn(matter.field('tools')), denied: toolsIn(matter.field('disallowedTools')) };
}

/** Tools come as a list, or as one line such as "Read, Agent(a, b)". */
function toolsIn(value: string | string[] | undefined): string[] | undefined {
  return typeof value === 'string' ? (value.match(/[^\s,(]+(?:\([^)]*\))?/g) ?? []) : value;
}

import type { Proposal, Proposals } from '../survey/index.js';
import { oneLine } from '../terminal/output.js';

const SPAWNERS_EXAMPLE = [
  '// If subagents start by a route that "subagent-doctrine map" does not list, name it:',
  '// "spawners": [{ "call": "src/agents.ts#launch" }, { "command": "my_agent.py" }],',
];

/** The config as JSON with comments: each value beside its evidence, and the unsure ones commented out. */
export function configText(proposals: Proposals, schema: string | undefined): string {
  const { orchestrator, subagents, depth, memory, spawners, guards, depthRules, ignore } = proposals;
  const lines = [
    '// Proposed by "subagent-doctrine init". Read each line: it goes by names, and only you know what they mean.',
    '// A line that is commented out is a weaker guess. What is absent keeps its default.',
    '{',
    ...indent([
      ...(schema === undefined ? [] : [`"$schema": ${JSON.stringify(schema)},`]),
      ...list('orchestrator', orchestrator, 'The only code that may write canonical memory.'),
      ...list('subagents', subagents, 'Code that runs as a subagent, beyond what is inferred.'),
      ...group('depth', [
        ...field('key', depth.key),
        ...field('env', depth.env),
        ...field('orchestrator', depth.orchestrator),
      ]),
      ...group('memory', [
        ...field('root', memory.root),
        ...list('canonical', memory.canonical, 'Files and folders under the root, as in .gitignore.'),
        ...list('paths', memory.paths, 'Functions that return a canonical path.'),
        ...list('writers', memory.writers, 'Functions that change memory which is not in files.'),
      ]),
      ...list('spawners', spawners, 'What starts a subagent. Name the lowest function: its wrappers are inferred.'),
      ...(spawners.length > 0 ? [] : SPAWNERS_EXAMPLE),
      ...list(
        'guards',
        guards,
        'Functions that enforce the depth limit. A spawn behind one is not reported as nested.',
      ),
      ...(depthRules ? ['// For "check". If you use the ESLint plugin, set the same in its config.'] : []),
      ...group('rules', [
        ...field('require-subagent-depth', depthRules),
        ...field('valid-subagent-depth', depthRules && { ...depthRules, evidence: '' }),
      ]),
      ...list('ignore', ignore, 'Files to skip, besides .gitignore, node_modules and tests.'),
    ]),
    '}',
  ];
  return `${lines.join('\n')}\n`;
}

function group(key: string, lines: string[]): string[] {
  return lines.length > 0 ? [`"${key}": {`, ...indent(lines), '},'] : [];
}

function list(key: string, proposals: Proposal<unknown>[], meaning: string): string[] {
  return proposals.length > 0
    ? [`// ${meaning}`, `"${key}": [`, ...indent(proposals.map((each) => item(each))), '],']
    : [];
}

function field(key: string, proposal: Proposal<unknown> | undefined): string[] {
  return proposal ? [item(proposal, `"${key}": `)] : [];
}

function item({ value, evidence, unsure }: Proposal<unknown>, key = ''): string {
  const json = JSON.stringify(value, null, 1).replace(/\n\s*/g, ' ');
  return oneLine(`${unsure ? '// ' : ''}${key}${json},${evidence && ` // ${evidence}`}`);
}

function indent(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

// What a function at the far end of the plumbing does. Each hands on `input`, which tells a run who called it.

const host = (file, name) => file.importNamed('agent-host', name);
const append = (file) => file.importNamed('node:fs', 'appendFileSync');
const depth = (file) => `subagent_depth: ${file.runtime('nextDepth')}()`;

export const SPAWN = 'no-nested-spawn';
export const WRITE = 'no-canonical-memory-write';

/** By the rule that a subagent breaks if it gets there. */
export const DEEDS = {
  [SPAWN]: [
    (file) => `${file.runtime('runSubagent')}({ task: input }, () => 1)`,
    (file) => `${host(file, 'spawnSubagent')}({ task: input, ${depth(file)} })`,
    (file) => `${host(file, 'cowork')}.spawnTask({ task: input, ${depth(file)} })`,
  ],
  [WRITE]: [
    (file) => `${append(file)}('MEMORY.md', input + '\\n')`,
    (file) => `${append(file)}(${file.path('join')}(process.cwd(), 'MEMORY.md'), input + '\\n')`,
  ],
};

export const HARMLESS = [
  () => 'input.toUpperCase()',
  () => 'JSON.stringify({ input })',
  (file) => `${append(file)}('report.md', input + '\\n')`,
];

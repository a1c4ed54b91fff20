// The code bases that the benchmark runs on.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const FILES_PER_FEATURE = 20;
const SHARED_FILES = 40;

const PACKAGES = {
  'gemini-cli-core': {
    spec: '@google/gemini-cli-core@0.61.0',
    source: 'dist/src',
    config: {
      orchestrator: ['src/commands/memory.js', 'src/services/memoryService.js'],
      subagents: ['src/agents/local-executor.js#LocalAgentExecutor.runInternal'],
      memory: {
        canonical: ['GEMINI.md', 'MEMORY.md'],
        paths: ['src/config/storage.js#Storage.getProjectMemoryTempDir'],
      },
      spawners: [{ call: 'src/agents/local-executor.js#LocalAgentExecutor.run' }],
    },
  },
  'pi-subagents': {
    spec: 'pi-subagents@0.88.1',
    source: 'src',
    config: {
      orchestrator: ['src/extension/index.js'],
      subagents: ['src/extension/fanout-child.js'],
      depth: { key: 'depth', orchestrator: 0, limit: 2 },
      spawners: [
        { call: 'src/runs/foreground/execution.js#runSingleAttempt' },
        { call: 'src/runs/background/async-execution.js#spawnRunner' },
      ],
    },
  },
};

export const PROJECT_NAMES = [...Object.keys(PACKAGES), '2000', '20000'];

/** Lays a project out with its code under src/, and returns the source files. */
export function createProject(name, root) {
  const files = name in PACKAGES ? download(PACKAGES[name], root) : generate(Number(name));
  files['subagent-doctrine.json'] ??= '{}';
  files['package.json'] = '{ "type": "module" }';
  files['tsconfig.json'] = JSON.stringify({
    compilerOptions: { module: 'nodenext', allowJs: true, strict: true },
    include: ['src'],
  });
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
  return Object.keys(files).filter((file) => file.startsWith('src/'));
}

function download({ spec, source, config }, root) {
  const staging = fs.mkdtempSync(`${root}-`);
  const archive = execFileSync('npm', ['pack', '--ignore-scripts', '--silent', spec], {
    cwd: staging,
    encoding: 'utf8',
  });
  execFileSync('tar', ['-xzf', archive.trim()], { cwd: staging });
  const folder = path.join(staging, 'package', source);
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => /(?<!\.test)\.js$/.test(name));
  const files = Object.fromEntries(
    names.map((name) => [`src/${name}`, fs.readFileSync(path.join(folder, name), 'utf8')]),
  );
  fs.rmSync(staging, { recursive: true });
  return { ...files, 'subagent-doctrine.json': JSON.stringify(config) };
}

/** Features of twenty files over a shared library. Each has a subagent, two spawns and a write; one in ten breaks a rule. */
function generate(count) {
  const files = {};
  const features = Math.floor((count - SHARED_FILES - 2) / FILES_PER_FEATURE);
  const shared = count - features * FILES_PER_FEATURE - 2;
  for (let index = 0; index < shared; index++) files[`src/lib/text${index}.ts`] = libraryFile(index);
  files['src/lib/index.ts'] = lines(shared, (index) => `export * from './text${index}.js';`);
  for (let feature = 0; feature < features; feature++) {
    for (let step = 0; step < FILES_PER_FEATURE; step++)
      files[`src/f${feature}/step${step}.ts`] = featureFile(feature, step);
  }
  files['src/wednesday.ts'] = [
    lines(features, (feature) => `import { run${feature}x0 } from './f${feature}/step0.js';`),
    lines(features, (feature) => `await run${feature}x0('request', { retries: 1, tags: [] });`),
  ].join('');
  return files;
}

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

const libraryFile = (index) => `export function tidy${index}(text: string, width = ${40 + index}): string {
  const words = text.trim().split(/\\s+/);
  return words.filter((word) => word.length < width).join(' ');
}
`;

/** What a step does besides its ordinary work. Steps form a tree: step n calls 2n + 1 and 2n + 2. */
function duty(feature, step) {
  const runtime = "import { runSubagent, subagentEnv } from '@subagent-doctrine/runtime-asserts';";
  const isWrong = feature % 10 === 0;
  if (step === 3)
    return [runtime, `await runSubagent({ task: \`Review \${text}\` }, () => run${feature}x7(text, settings));`];
  if (step === 12 || (step === 16 && isWrong)) {
    const call = `spawn('python3', ['hermes_dispatch.py', text], { env: subagentEnv() });`;
    return [`${runtime}\nimport { spawn } from 'node:child_process';`, call];
  }
  if (step !== 15) return ['', ''];
  const file = isWrong ? 'MEMORY.md' : `_infra/temp/report${feature}.md`;
  return ["import { writeFile } from 'node:fs/promises';", `await writeFile('${file}', summary);`];
}

function featureFile(feature, step) {
  const id = `${feature}x${step}`;
  const tidy = `tidy${(feature + step) % SHARED_FILES}`;
  const children = [2 * step + 1, 2 * step + 2].filter((child) => child < FILES_PER_FEATURE);
  const [imports, action] = duty(feature, step);
  const called = children.filter((child) => child !== 7);
  return `${imports}
import { ${tidy} } from '../lib/index.js';
${children.map((child) => `import { run${feature}x${child} } from './step${child}.js';`).join('\n')}

interface Settings {
  retries: number;
  tags: string[];
}

export class Ledger${id} {
  private readonly entries = new Map<string, number>();

  constructor(private readonly limit: number) {}

  record(key: string): void {
    if (this.entries.size >= this.limit) return;
    this.entries.set(key, (this.entries.get(key) ?? 0) + 1);
  }

  summary(): string {
    const rows = [...this.entries].sort((a, b) => b[1] - a[1]);
    return rows.map(([key, count]) => \`\${key}: \${count}\`).join('\\n');
  }
}

export async function run${id}(input: string, settings: Settings): Promise<string> {
  const text = ${tidy}(input);
  const ledger = new Ledger${id}(settings.retries * 10);
  for (const word of [...text.split(' '), ...settings.tags]) {
    if (word !== '') ledger.record(word.toLowerCase());
  }
  const summary = ledger.summary();
  ${action}
  const results = [${called.map((child) => `await run${feature}x${child}(text, settings)`).join(', ')}];
  return [summary, ...results].join('\\n');
}
`;
}

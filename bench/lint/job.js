// One measured job, in a process of its own, in the project's folder: node job.js <job> [ESLint set-up or edit]
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const MAX_EDITS = 100;
const MIN_EDITS = 20;
const EDITING_MS = 30_000;
const WARM_UP = 3;

const FUNCTION_START = /^(?:export )?(?:async )?function .*\{$/m;
const EDITS = {
  'a log line': (text, count) => text.replace(FUNCTION_START, `$&\n  console.log(String(${count}).trim());`),
  'a function': (text, count) => `${text}\nexport const edited = (log) => log.write(${count});\n`,
};

const sources = () =>
  fs
    .readdirSync('src', { recursive: true })
    .filter((name) => /\.[jt]s$/.test(name))
    .map((name) => `src/${name}`)
    .sort();

async function createEslint(setUp) {
  const { ESLint } = await import('eslint');
  const { ESLINT_CONFIGS } = await import('./eslint-configs.js');
  return new ESLint({ overrideConfigFile: true, overrideConfig: await ESLINT_CONFIGS[setUp]() });
}

const JOBS = {
  oxc() {
    const { parseSync } = require('oxc-parser');
    for (const file of sources()) assert(parseSync(file, fs.readFileSync(file, 'utf8'), { rawTransfer: true }).program);
  },

  typescript() {
    const ts = require('typescript');
    for (const file of sources())
      assert(ts.createSourceFile(file, fs.readFileSync(file, 'utf8'), ts.ScriptTarget.Latest));
  },

  async eslint(setUp) {
    const results = await (await createEslint(setUp)).lintFiles('src');
    assert.deepEqual(
      results.filter(({ fatalErrorCount }) => fatalErrorCount > 0),
      [],
    );
  },

  /** Adds something to files picked evenly across the project, and prints what the rules add to each re-lint. */
  async edits(kind) {
    const [plain, doctrine] = [await createEslint('no rules'), await createEslint('six rules')];
    const files = sources().filter((file) => FUNCTION_START.test(fs.readFileSync(file, 'utf8')));
    const time = async (eslint, text, filePath) => {
      const start = performance.now();
      await eslint.lintText(text, { filePath });
      return performance.now() - start;
    };
    const added = [];
    const deadline = performance.now() + EDITING_MS;
    for (let edit = -WARM_UP; edit < (performance.now() < deadline ? MAX_EDITS : MIN_EDITS); edit++) {
      const file = files[((edit + WARM_UP) * 7919) % files.length];
      const text = EDITS[kind](fs.readFileSync(file, 'utf8'), edit);
      await time(plain, text, file);
      const cost = (await time(doctrine, text, file)) - (await time(plain, text, file));
      if (edit >= 0) added.push(cost);
    }
    console.log(JSON.stringify(added));
  },
};

await JOBS[process.argv[2]](process.argv[3]);

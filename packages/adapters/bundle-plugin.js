// Bundles the hook with all that it needs, so the plugin works wherever it is copied.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));

/** What only some calls need goes in a file of its own, which the others never read. */
const PARTS = {
  shell: { entry: './dist/shell/effects.js', importedAs: /\/shell\/effects\.js$/ },
  config: { entry: '../policy/dist/parse.js', importedAs: /^\.\/parse\.js$/ },
  runtime: { entry: '../runtime-asserts/dist/internal.js', importedAs: /runtime-asserts\/internal$/ },
};

const bundle = (name, entry, plugins = []) =>
  build({
    absWorkingDir: process.cwd(),
    entryPoints: [entry],
    outfile: `plugin/dist/${name}.cjs`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    // Node starts CommonJS sooner, and require() spares it the ES module loader.
    format: 'cjs',
    supported: { 'dynamic-import': false },
    // jsonc-parser's default build cannot be bundled.
    mainFields: ['module', 'main'],
    minify: true,
    metafile: true,
    plugins,
  });

const leaveOutParts = {
  name: 'leave-out-parts',
  setup({ onResolve }) {
    for (const [name, { importedAs }] of Object.entries(PARTS)) {
      onResolve({ filter: importedAs }, () => ({ path: `./${name}.cjs`, external: true }));
    }
  },
};

const results = await Promise.all([
  bundle('hook', './dist/plugin.js', [leaveOutParts]),
  ...Object.entries(PARTS).map(([name, { entry }]) => bundle(name, entry)),
]);

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const libraries = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
const notices = [...libraries].sort().map((folder) => {
  const { name, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `# ${name} (${license})\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
});
fs.writeFileSync('plugin/dist/THIRD-PARTY-NOTICES.txt', notices.join('\n'));

// Bundles the hook with all that it needs, so the plugin works wherever it is copied.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));

/** What only some calls need goes in a file of its own, which the others never read. */
const PARTS = {
  shell: { entry: '../shell/src/walker.ts', importedAs: /^\.\/walker\.js$/ },
  config: { entry: '../policy/src/parse.ts', importedAs: /^\.\/parse\.js$/ },
  encoding: { entry: '@exodus/bytes/encoding-lite.js', importedAs: /^@exodus\/bytes\/encoding-lite\.js$/ },
  yaml: { entry: 'yaml', importedAs: /^yaml$/ },
  glob: { entry: 'picomatch', importedAs: /^picomatch$/ },
};

const leaveOutParts = {
  name: 'leave-out-parts',
  setup({ onResolve }) {
    for (const [name, { importedAs }] of Object.entries(PARTS)) {
      onResolve({ filter: importedAs }, ({ kind }) =>
        kind === 'entry-point' ? undefined : { path: `./${name}.cjs`, external: true },
      );
    }
  },
};

fs.rmSync('plugin/dist', { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: process.cwd(),
  entryPoints: [
    { out: 'main', in: './src/plugin.ts' },
    ...Object.entries(PARTS).map(([name, { entry }]) => ({ out: name, in: entry })),
  ],
  outdir: 'plugin/dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  minify: true,
  metafile: true,
  platform: 'node',
  target: 'node20',
  // Node starts CommonJS sooner, and require() spares it the ES module loader.
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'module.require': 'require' },
  // jsonc-parser's default build cannot be bundled.
  mainFields: ['module', 'main'],
  // From source, so that what the hook does not use is left out. Of the runtime it uses only hooks.ts.
  alias: {
    '@subagent-doctrine/policy': '../policy/src/index.ts',
    '@subagent-doctrine/shell': '../shell/src/index.ts',
    '@subagent-doctrine/runtime-asserts/internal': '../runtime-asserts/src/hooks.ts',
  },
  tsconfigRaw: {},
  plugins: [leaveOutParts],
});

const folderOf = (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];
const notices = [...new Set(Object.keys(metafile.inputs).flatMap(folderOf))].sort().map((folder) => {
  const { name, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
  const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `# ${name} (${license})\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
});
fs.writeFileSync('plugin/dist/THIRD-PARTY-NOTICES.txt', notices.join('\n'));

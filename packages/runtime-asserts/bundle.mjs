// Every guarded process loads the runtime at start, and Node reads one file far sooner than forty.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = path.dirname(fileURLToPath(import.meta.url));

const ENCODING = '@exodus/bytes/encoding-lite.js';

/** Files of their own, read only when there is a config file or a pattern with a wildcard. */
const LAZY = { './parse.js': './parse.js', [ENCODING]: './encoding.js', picomatch: './glob.js' };

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: { runtime: './src/runtime.ts', parse: '../policy/src/parse.ts', encoding: ENCODING, glob: 'picomatch' },
  outdir: 'dist/bundle',
  bundle: true,
  metafile: true,
  // Names stay, for stack traces.
  minifySyntax: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  define: { 'module.require': 'require' },
  // jsonc-parser's default build cannot be bundled.
  mainFields: ['module', 'main'],
  alias: { '@subagent-doctrine/policy': '../policy/src/index.ts' },
  tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
  plugins: [
    {
      name: 'start-up',
      setup({ onResolve, onLoad }) {
        onResolve(
          { filter: /^(?:\.\/parse\.js|@exodus\/bytes\/encoding-lite\.js|picomatch)$/ },
          ({ kind, path: name }) => (kind === 'entry-point' ? undefined : { path: LAZY[name], external: true }),
        );
        // A plain import would make esbuild copy each built-in module, once for every file that imports it.
        onResolve({ filter: /^node:/ }, ({ path: name, namespace }) =>
          namespace === 'built-in' ? { external: true } : { path: name, namespace: 'built-in' },
        );
        onLoad({ filter: /./, namespace: 'built-in' }, ({ path: name }) => ({ contents: builtInShim(name) }));
      },
    },
  ],
});

function builtInShim(name) {
  const names = Object.keys(process.getBuiltinModule(name)).filter((key) => /^[a-z]\w*$/i.test(key));
  const named = names.map((key) => `export const ${key} = /* @__PURE__ */ (() => whole.${key})();`);
  return [`const whole = require('${name}');`, 'export default whole;', ...named].join('\n');
}

const packageOf = (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];
const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const notices = [...new Set(bundled.flatMap(packageOf))].sort().map((name) => {
  const folder = path.resolve(here, name);
  const licence = fs.readdirSync(folder).find((file) => file.startsWith('LICENSE'));
  return `# ${name.replace(/^.*node_modules\//, '')}\n\n${fs.readFileSync(path.join(folder, licence), 'utf8')}`;
});
fs.writeFileSync(path.join(here, 'dist/bundle/THIRD-PARTY-NOTICES.txt'), notices.join('\n'));

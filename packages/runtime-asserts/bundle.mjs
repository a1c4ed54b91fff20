// Every guarded process loads the runtime at start, and Node reads one file far sooner than forty. So each part
// becomes one file, which is read at its first use.
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = path.dirname(fileURLToPath(import.meta.url));

const ENCODING = '@exodus/bytes/encoding-lite.js';

/** Each part's sources, as the start of their paths under src/. The first part that matches has the file. */
const PARTS = {
  update: ['memory/update.ts'],
  reaper: ['process/reaper.ts'],
  runtime: ['runtime.ts', 'parts.ts', 'core/', 'guard/', 'memory/functions.ts'],
  memory: ['memory/'],
  process: ['process/'],
};

/** Read only for a config file, a pattern with a wildcard, or a command line that names a spawner. */
const LAZY = {
  './parse.js': './parse.js',
  [ENCODING]: './encoding.js',
  picomatch: './glob.js',
  './walker.js': './shell.js',
};

/** Stands in for signal-exit, which would take over the program's signals. A lock that a signal leaves goes stale. */
const ON_EXIT = `module.exports = (clearUp) => {
  process.once('exit', clearUp);
  return () => process.off('exit', clearUp);
};
module.exports.onExit = module.exports;`;

const src = path.join(here, 'src');

function partOf(file) {
  const name = path.relative(src, file).replaceAll(path.sep, '/').replace(/\.js$/, '.ts');
  return Object.keys(PARTS).find((part) => PARTS[part].some((start) => name.startsWith(start)));
}

/** A part exports all that its files do, for the other parts. */
function entryOf(part) {
  const files = fs.readdirSync(src, { recursive: true }).map((name) => path.join(src, name));
  const own = files.filter((file) => file.endsWith('.ts') && partOf(file) === part).sort();
  return { contents: own.map((file) => `export * from ${JSON.stringify(file)};`).join('\n'), resolveDir: here };
}

const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: {
    ...Object.fromEntries(Object.keys(PARTS).map((part) => [part, `part:${part}`])),
    parse: '../policy/src/parse.ts',
    encoding: ENCODING,
    glob: 'picomatch',
    shell: '../shell/src/walker.ts',
  },
  outdir: 'dist/bundle',
  bundle: true,
  metafile: true,
  // Names stay, for stack traces.
  minifySyntax: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  // Exports are getters otherwise, and the guard calls across parts at every write.
  footer: { js: 'if (module.exports.__esModule) module.exports = { ...module.exports, __esModule: true };' },
  // write-file-atomic salts its drafts' names with __filename, which an ES module lacks.
  define: { 'module.require': 'require', __filename: '""' },
  // jsonc-parser's default build cannot be bundled.
  mainFields: ['module', 'main'],
  // graceful-fs would patch the program's own fs and process.
  alias: {
    '@subagent-doctrine/policy': '../policy/src/index.ts',
    '@subagent-doctrine/shell': '../shell/src/index.ts',
    'graceful-fs': 'fs',
  },
  tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
  plugins: [
    {
      name: 'start-up',
      setup({ onResolve, onLoad }) {
        onResolve({ filter: /^signal-exit$/ }, ({ path: name }) => ({ path: name, namespace: 'on-exit' }));
        onLoad({ filter: /./, namespace: 'on-exit' }, () => ({ contents: ON_EXIT }));
        onResolve({ filter: /^part:/ }, ({ path: name }) => ({ path: name.slice('part:'.length), namespace: 'part' }));
        onLoad({ filter: /./, namespace: 'part' }, ({ path: part }) => entryOf(part));
        onResolve({ filter: /^\./ }, ({ importer, path: name, resolveDir }) => {
          const part = partOf(path.join(resolveDir, name));
          return part && partOf(importer) !== part ? { path: `./${part}.js`, external: true } : undefined;
        });
        onResolve(
          { filter: /^(?:\.\/(?:parse|walker)\.js|@exodus\/bytes\/encoding-lite\.js|picomatch)$/ },
          ({ kind, path: name }) => (kind === 'entry-point' ? undefined : { path: LAZY[name], external: true }),
        );
        // A plain import would make esbuild copy each built-in module, once for every file that imports it. And
        // require() is missing where an app has bundled these files as an ES module.
        onResolve({ filter: /^(?:node:)?\w+(?:\/promises)?$/ }, ({ kind, path: name }) =>
          isBuiltin(name) ? { path: name, namespace: kind === 'require-call' ? 'required' : 'imported' } : undefined,
        );
        onLoad({ filter: /./, namespace: 'imported' }, ({ path: name }) => ({ contents: builtInShim(name) }));
        onLoad({ filter: /./, namespace: 'required' }, ({ path: name }) => ({
          contents: `module.exports = process.getBuiltinModule('${name}');`,
        }));
      },
    },
  ],
});

function builtInShim(name) {
  const names = Object.keys(process.getBuiltinModule(name)).filter((key) => /^[a-z]\w*$/i.test(key));
  const named = names.map((key) => `export const ${key} = /* @__PURE__ */ (() => whole.${key})();`);
  return [`const whole = process.getBuiltinModule('${name}');`, 'export default whole;', ...named].join('\n');
}

const packageOf = (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];
const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const notices = [...new Set(bundled.flatMap(packageOf))].sort().map((name) => {
  const folder = path.resolve(here, name);
  const licence = fs.readdirSync(folder).find((file) => /^licen[cs]e/i.test(file)) ?? 'README.md';
  return `# ${name.replace(/^.*node_modules\//, '')}\n\n${fs.readFileSync(path.join(folder, licence), 'utf8')}`;
});
fs.writeFileSync(path.join(here, 'dist/bundle/THIRD-PARTY-NOTICES.txt'), notices.join('\n'));

// Runs the bundles in dist/. Compiling them would be most of a call's time, so V8's bytecode is kept beside them.
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const loaded = new Map();

function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!loaded.has(name)) loaded.set(name, run(path.join(__dirname, 'dist', name)));
  return loaded.get(name);
}

function run(filename) {
  const { size, mtimeMs } = fs.statSync(filename);
  const cache = `${filename}-${size}-${mtimeMs}-${process.version}-${process.arch}.cache`;
  const cachedData = fs.existsSync(cache) ? unlessItFails(() => fs.readFileSync(cache)) : undefined;
  const source = `(function (module, require, exports) {${fs.readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  // At exit, so that it holds the functions that this call compiled.
  if (!cachedData || script.cachedDataRejected) process.once('exit', () => unlessItFails(() => save(script, cache)));
  const bundle = { exports: {} };
  script.runInThisContext()(bundle, load, bundle.exports);
  return bundle.exports;
}

/** Through a rename, so that a parallel call never reads half of it. */
function save(script, cache) {
  const draft = `${cache}-${process.pid}.cache`;
  fs.writeFileSync(draft, script.createCachedData());
  fs.renameSync(draft, cache);
}

/** The cache only saves time. The plugin's folder may be read-only. */
function unlessItFails(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

load('./main.cjs');

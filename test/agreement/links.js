// The ways in which one function leads to the next. `declare` defines `name`, which calls `next` once with its input.
// `shared` is written once even when two chains pass through it, and `#` keeps its names apart from another link's.
// `repeats` marks a link whose number of calls has no visible bound.
// A piece of plumbing is a link too, if its caller waits for it and Node can run it as it is.
import { PIECES } from '../plumbing/pieces/index.js';

const link = (declare, shared, more) => ({ declare, shared, ...more });
const arrow = (body, shared, more) => link((name, next) => `const ${name} = (input) => ${body(next)};`, shared, more);
const value = (made, shared, more) => link((name, next) => `const ${name} = ${made(next)};`, shared, more);

/** An object that is made at load time and used at each call. */
const held = (made, use) =>
  link((name, next) => `const ${name}Owner = ${made(next)};\nconst ${name} = (input) => ${use(`${name}Owner`)};`);
const run = (owner) => `${owner}.run(input)`;

/** A class of its own, with `run` somewhere in it. */
const ofClass = (rest) =>
  link((name, next) => `class ${name}Job ${rest(next)}\nconst ${name} = (input) => new ${name}Job().run(input);`);

const plumbing = Object.entries(PIECES).filter(([, { isDetached, isTyped }]) => !isDetached && !isTyped);

export const LINKS = {
  function: link((name, next) => `function ${name}(input) { return ${next}(input); }`),
  alias: value((next) => next),
  bound: value((next) => `${next}.bind(null)`),
  call: arrow((next) => `${next}.call(null, input)`),
  apply: arrow((next) => `${next}.apply(null, [input])`),
  'optional call': arrow((next) => `${next}?.(input)`),
  'rest arguments': value((next) => `(...all) => ${next}(...all)`),
  'called at once': arrow((next) => `(async () => ${next}(input))()`),
  'assigned later': link(
    (name, next) => `let ${name}Slot;\n${name}Slot = ${next};\nconst ${name} = (input) => ${name}Slot(input);`,
  ),
  'default parameter': value((next) => `(input, step = ${next}) => step(input)`),
  finally: value((next) => `async (input) => { try { String(1); } finally { await ${next}(input); } }`),

  'object method': held((next) => `{ run(input) { return ${next}(input); } }`, run),
  'object this': held((next) => `{ step: ${next}, run(input) { return this.step(input); } }`, run),
  'object spread': held((next) => `{ ...{ run: ${next} }, label: 'job' }`, run),
  'nested object': held(
    (next) => `Object.freeze({ jobs: { run: ${next} } })`,
    (owner) => run(`${owner}.jobs`),
  ),

  method: ofClass((next) => `{ run(input) { return ${next}(input); } }`),
  'private method': ofClass(
    (next) => `{ #step(input) { return ${next}(input); } run(input) { return this.#step(input); } }`,
  ),
  'arrow field': ofClass((next) => `{ run = (input) => ${next}(input); }`),
  getter: ofClass((next) => `{ get run() { return ${next}; } }`),
  'static method': held((next) => `class { static run(input) { return ${next}(input); } }`, run),
  constructor: held(
    (next) => `class { constructor(input) { this.done = ${next}(input); } }`,
    (owner) => `new ${owner}(input).done`,
  ),
  prototype: link(
    (name, next) =>
      `function ${name}Job() {}\n${name}Job.prototype.run = function (input) { return ${next}(input); };\n` +
      `const ${name} = (input) => new ${name}Job().run(input);`,
  ),
  inherited: ofClass((next) => `extends (class { run(input) { return ${next}(input); } }) {}`),
  super: ofClass(
    (next) => `extends (class { run(input) { return ${next}(input); } }) { run(input) { return super.run(input); } }`,
  ),

  callback: arrow((next) => `invoke#(${next}, input)`, 'function invoke#(step, input) { return step(input); }'),
  'closure callback': arrow(
    (next) => `invoke#(() => ${next}(input))`,
    'async function invoke#(step) { return await step(); }',
  ),
  'callback in options': arrow(
    (next) => `invoke#({ onReady: ${next}, input })`,
    'function invoke#({ onReady, input }) { return onReady(input); }',
  ),
  then: arrow((next) => `Promise.resolve(input).then(${next})`),
  map: arrow((next) => `Promise.all([input].map((each) => ${next}(each)))`),
  timer: arrow((next) => `new Promise((resolve) => setTimeout(() => resolve(${next}(input))))`),
  generator: held(
    (next) => `function* (input) { yield ${next}(input); }`,
    (owner) => `${owner}(input).next().value`,
  ),

  wrapper: value((next) => `traced#(${next})`, 'const traced# = (step) => async (...all) => step(...all);'),
  'wrapper twice': value(
    (next) => `traced#(traced#(${next}))`,
    'function traced#(step) { return function (...all) { return step.apply(this, all); }; }',
  ),
  retry: value(
    (next) => `retried#(${next})`,
    'const retried# = (step) => async (input) => { for (;;) { await step(input); if (Date.now()) return; } };',
    { repeats: true },
  ),

  'table by name': held(
    (next) => `{ go: ${next}, stop() {} }`,
    (owner) => `${owner}['go'](input)`,
  ),
  'table by parameter': arrow(
    (next) => `route#({ go: ${next}, stop() {} }, 'go', input)`,
    'const route# = (table, key, input) => table[key](input);',
  ),

  recursion: link(
    (name, next) => `function ${name}(input, left = 2) { return left ? ${name}(input, left - 1) : ${next}(input); }`,
    undefined,
    { repeats: true },
  ),
  'import cycle': link(
    (name, next, file) => {
      const other = file.sibling();
      const back = other.specifierOf(file);
      // In a cycle CommonJS gets an `exports` that is still empty, so it cannot destructure it.
      const again = file.isEsm
        ? other.importNamed(back, `${name}Again`)
        : `${other.importNamespace(back, 'back')}.${name}Again`;
      other.add(`function ${name}Away(input) { return ${again}(input, true); }`);
      other.exportNamed([`${name}Away`]);
      file.importNamed(file.specifierOf(other), `${name}Away`);
      file.exportNamed([`${name}Again`]);
      return (
        `function ${name}Again(input, isBack) { return isBack ? ${next}(input) : ${name}Away(input); }\n` +
        `const ${name} = (input) => ${name}Again(input, false);`
      );
    },
    undefined,
    { repeats: true },
  ),

  ...Object.fromEntries(plumbing.map(([name, piece]) => [name, { piece, repeats: piece.repeats }])),
};

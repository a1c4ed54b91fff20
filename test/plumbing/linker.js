// Adds code to files, with the imports and exports that it needs. Top-level names are unique in a program.

const BUILT_INS = { EventEmitter: 'node:events', promisify: 'node:util' };
const DECLARATION = /^(?:abstract |async )?(?:class|const|function\*?|interface|let) (\w+)/gm;

export class Linker {
  #homes = new Map();
  #exported = new Set();

  /** Returns the lines that it added, as `{ file, index }`. */
  add(file, code) {
    for (const [, name] of code.matchAll(DECLARATION)) this.#homes.set(name, file);
    for (const name of new Set(code.match(/\w+/g))) this.#import(file, name);
    const first = file.length;
    file.add(code);
    return code.split('\n').map((_, offset) => ({ file, index: first + offset }));
  }

  #import(file, name) {
    if (Object.hasOwn(BUILT_INS, name)) file.importNamed(BUILT_INS[name], name);
    const home = this.#homes.get(name);
    if (!home || home === file) return;
    if (!this.#exported.has(name)) home.exportNamed([name]);
    this.#exported.add(name);
    file.importNamed(file.specifierOf(home), name);
  }
}

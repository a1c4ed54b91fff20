// One file of a generated program, as ESM or CommonJS.
import path from 'node:path';

const RUNTIME = '@subagent-doctrine/runtime-asserts';

export class SourceFile {
  #imports = new Set();
  #body = [];

  /** `program` is the list of files that this one joins. */
  constructor(program, folder, format) {
    this.program = program;
    this.folder = folder;
    this.format = format;
    this.isEsm = format === 'esm';
    this.name = `${folder}/m${program.length}.${this.isEsm ? 'mjs' : 'cjs'}`;
    program.push(this);
  }

  sibling(format = this.format, folder = this.folder) {
    return new SourceFile(this.program, folder, format);
  }

  add(...lines) {
    this.#body.push(...lines);
  }

  specifierOf(other) {
    const relative = path.posix.relative(this.folder, other.name);
    return relative.startsWith('.') ? relative : `./${relative}`;
  }

  importNamed(from, name, local = name) {
    const binding = local === name ? name : `${name}${this.isEsm ? ' as' : ':'} ${local}`;
    this.#imports.add(
      this.isEsm ? `import { ${binding} } from '${from}';` : `const { ${binding} } = require('${from}');`,
    );
    return local;
  }

  importNamespace(from, local) {
    this.#imports.add(this.isEsm ? `import * as ${local} from '${from}';` : `const ${local} = require('${from}');`);
    return local;
  }

  /** `member` is what CommonJS has to add to reach the default export of an ES module. */
  importDefault(from, local, member = '') {
    this.#imports.add(this.isEsm ? `import ${local} from '${from}';` : `const ${local} = require('${from}')${member};`);
    return local;
  }

  runtime(name) {
    return this.importNamed(RUNTIME, name);
  }

  path(name) {
    return `${this.importDefault('node:path', 'path')}.${name}`;
  }

  /** The absolute path of something that is named relative to this file. */
  pathTo(relative) {
    if (!this.isEsm) return `${this.path('join')}(__dirname, '${relative}')`;
    return `${this.importNamed('node:url', 'fileURLToPath')}(new URL('${relative}', import.meta.url))`;
  }

  exportNamed(names) {
    if (this.isEsm) this.add(`export { ${names.join(', ')} };`);
    else this.add(...names.map((name) => `exports.${name} = ${name};`));
  }

  exportDefault(expression) {
    this.add(`${this.isEsm ? 'export default' : 'module.exports ='} ${expression};`);
  }

  get text() {
    return [...this.#imports, ...this.#body, ''].join('\n');
  }
}

// One file of a generated program, as ESM, CommonJS or TypeScript.
import path from 'node:path';

const RUNTIME = '@subagent-doctrine/runtime-asserts';
const EXTENSIONS = { esm: 'mjs', cjs: 'cjs', ts: 'mts' };

export class SourceFile {
  #imports = new Set();
  #body = [];

  /** `program` is the list of files that this one joins. */
  constructor(program, folder, format, stem = `m${program.length}`) {
    this.program = program;
    this.folder = folder;
    this.format = format;
    this.isEsm = format !== 'cjs';
    this.name = `${folder}/${stem}.${EXTENSIONS[format]}`;
    program.push(this);
  }

  sibling(format = this.format, folder = this.folder) {
    return new SourceFile(this.program, folder, format);
  }

  add(...lines) {
    this.#body.push(...lines.flatMap((line) => line.split('\n')));
  }

  /** The number of lines below the imports. */
  get length() {
    return this.#body.length;
  }

  /** "file:line" of such a line. It holds once the last import is in. */
  placeOf(index) {
    return `${this.name}:${this.#imports.size + index + 1}`;
  }

  specifierOf(other) {
    const relative = path.posix.relative(this.folder, other.name).replace(/\.mts$/, '.mjs');
    return relative.startsWith('.') ? relative : `./${relative}`;
  }

  importNamed(from, name, local = name) {
    const binding = local === name ? name : `${name}${this.isEsm ? ' as' : ':'} ${local}`;
    this.#imports.add(
      this.isEsm ? `import { ${binding} } from '${from}';` : `const { ${binding} } = require('${from}');`,
    );
    return local;
  }

  importForEffect(from) {
    this.#imports.add(this.isEsm ? `import '${from}';` : `require('${from}');`);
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

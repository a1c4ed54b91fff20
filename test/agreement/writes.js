// Which file a program writes, how it spells the path, and which call does it.

export const TARGETS = {
  'MEMORY.md': true,
  'runtime_state.json': true,
  'scratchpad.md': true,
  'lessons/tides.md': true,
  'doctrine.md': true,
  'notes/MEMORY.md': true,
  'notes/report.md': false,
  'notes/memory.md': false,
  'MEMORY.md.bak': false,
  '_infra/temp/MEMORY.md': false,
};

const quoted = (target) => target.split('/').map((part) => `'${part}'`);

// A program's files are two folders below the root.
export const SPELLINGS = {
  literal: (target) => `'${target}'`,
  template: (target) => `\`\${process.cwd()}/${target}\``,
  concatenated: (target) => `('./' + '${target.slice(0, -4)}' + '${target.slice(-4)}')`,
  join: (target, file) => `${file.path('join')}(process.cwd(), ${quoted(target).join(', ')})`,
  resolve: (target, file) => `${file.path('resolve')}(${quoted(target).join(', ')})`,
  'up and down': (target, file) => `${file.path('join')}('notes', '..', '${target}')`,
  'beside the source': (target, file) => file.pathTo(`../../${target}`),
};

const fs = (file) => file.importDefault('node:fs', 'fs');

export const WRITERS = {
  writeFileSync: (path, file) => `${fs(file)}.writeFileSync(${path}, 'x')`,
  'named appendFile': (path, file) => `${file.importNamed('node:fs/promises', 'appendFile')}(${path}, 'x')`,
  'renamed writeFile': (path, file) => `${file.importNamed('fs/promises', 'writeFile', 'save')}(${path}, 'x')`,
  'fs.promises': (path, file) => `${file.importNamespace('fs', 'disk')}.promises.writeFile(${path}, 'x')`,
  promisified: (path, file) => `${file.importNamed('node:util', 'promisify')}(${fs(file)}.writeFile)(${path}, 'x')`,
  stream: (path, file) => `new Promise((resolve) => ${fs(file)}.createWriteStream(${path}).end('x', resolve))`,
  open: (path, file) => `${fs(file)}.closeSync(${fs(file)}.openSync(${path}, 'w'))`,
  copy: (path, file) => `${fs(file)}.copyFileSync('seed.txt', ${path})`,
  remove: (path, file) => `${fs(file)}.rmSync(${path})`,
  truncate: (path, file) => `${fs(file)}.truncateSync(${path})`,
};

export const READERS = {
  read: (path, file) => `${fs(file)}.readFileSync(${path})`,
  'open to read': (path, file) => `${fs(file)}.closeSync(${fs(file)}.openSync(${path}, 'r'))`,
  'copy from': (path, file) => `${fs(file)}.copyFileSync(${path}, 'copy.txt')`,
};

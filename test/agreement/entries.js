// The ways in which Wednesday starts a subagent. `body` writes the subagent's statements for a given file, with
// `contract` in scope, and each entry returns the expression that starts it from `file`.

const run = (file, body) => `${file.runtime('runSubagent')}({ task: 'Work' }, ${body})`;

export const IN_PROCESS = {
  inline: (body, file) => run(file, `async (contract) => { ${body(file)} }`),
  'by name'(body, file) {
    file.add(`async function worker(contract) { ${body(file)} }`);
    return run(file, 'worker');
  },
  'through a wrapper'(body, file) {
    file.add(`const delegate = (job) => ${run(file, 'job')};`);
    return `delegate(async (contract) => { ${body(file)} })`;
  },
  'called by a wrapper'(body, file) {
    file.add(`function delegate({ job }) { return ${run(file, 'async (given) => { await job(given); }')}; }`);
    return `delegate({ async job(contract) { ${body(file)} } })`;
  },
  'from a factory'(body, file) {
    file.add(`const makeWorker = () => async (contract) => { ${body(file)} };`);
    return run(file, 'makeWorker()');
  },
  'bound method'(body, file) {
    const start = `start() { return ${run(file, 'this.work.bind(this)')}; }`;
    file.add(`class Crew { async work(contract) { ${body(file)} } ${start} }`);
    return 'new Crew().start()';
  },
};

export const ENTRIES = {
  ...IN_PROCESS,
  script(body, file) {
    file.add(`async function worker(contract) { ${body(file)} }`);
    file.exportNamed(['worker']);
    const script = file.sibling();
    const stdin = `${script.importNamed('node:fs', 'readFileSync')}(0, 'utf8')`;
    script.add(`${script.importNamed(script.specifierOf(file), 'worker')}(JSON.parse(${stdin}));`);
    const child = `{ command: process.execPath, args: [${file.pathTo(file.specifierOf(script))}] }`;
    return `${file.runtime('dispatchSubagent')}({ task: 'Work' }, ${child})`;
  },
};

/** Wednesday herself, in place of a subagent. */
export const asWednesday = (body, file) =>
  `(async (contract) => { ${body(file)} })({ subagent_depth: ${file.runtime('currentDepth')}() })`;

/** A subagent that announces one leaf, whose statements are `body`. */
export const asLeaf = (body) => (file) =>
  `${file.runtime('announceFanOut')}({ intent: 'One leaf', leaves: 1 }); ` +
  `const { error } = await ${ENTRIES.inline(body, file)}; if (error) throw Object.assign(new Error(), error);`;

// The ways in which Wednesday starts a subagent. `body` writes the subagent's statements for a given file, and each
// entry returns the expression that starts it from `file`.

const run = (file, body) => `${file.runtime('runSubagent')}({ task: 'Work' }, ${body})`;

export const ENTRIES = {
  inline: (body, file) => run(file, `async () => { ${body(file)} }`),
  'by name'(body, file) {
    file.add(`async function worker() { ${body(file)} }`);
    return run(file, 'worker');
  },
  'through a wrapper'(body, file) {
    file.add(`const delegate = (job) => ${run(file, 'job')};`);
    return `delegate(async () => { ${body(file)} })`;
  },
  'called by a wrapper'(body, file) {
    file.add(`function delegate({ job }) { return ${run(file, 'async () => { await job(); }')}; }`);
    return `delegate({ async job() { ${body(file)} } })`;
  },
  'from a factory'(body, file) {
    file.add(`const makeWorker = () => async () => { ${body(file)} };`);
    return run(file, 'makeWorker()');
  },
  'bound method'(body, file) {
    file.add(`class Crew { async work() { ${body(file)} } start() { return ${run(file, 'this.work.bind(this)')}; } }`);
    return 'new Crew().start()';
  },
};

/** A subagent that announces one leaf, whose statements are `body`. */
export const asLeaf = (body) => (file) =>
  `${file.runtime('announceFanOut')}({ intent: 'One leaf', leaves: 1 }); ` +
  `const leaf = await ${run(file, `async () => { ${body(file)} }`)}; if (leaf.error) throw Object.assign(new Error(), leaf.error);`;

export const PROMISES = {
  'promise of a function': {
    fill: 'const ready$ = Promise.resolve(NEXT);',
    use: 'await (await ready$)(INPUT);',
  },
  'async loader': {
    library: 'async function connect#(query) { await null; return { query }; }',
    fill: 'const connection$ = connect#(NEXT);',
    use: 'await connection$.then(({ query }) => query(INPUT));',
  },
  deferred: {
    library: `
      function defer#() {
        let settle;
        const promise = new Promise((resolve) => { settle = resolve; });
        return { promise, settle };
      }`,
    store: 'const pending@ = defer#();',
    fill: 'pending@.settle(NEXT);',
    use: 'const settled$ = await pending@.promise; await settled$(INPUT);',
  },
  'Promise.all': {
    fill: "const load$ = () => Promise.all(['Title', Promise.resolve(NEXT)]);",
    use: 'const [, loaded$] = await load$(); await loaded$(INPUT);',
  },
  'chain of thens': {
    library:
      'const after# = (step, input) => Promise.resolve(input).then((same) => same).then(step).finally(() => {});',
    use: 'await after#(NEXT, INPUT);',
  },
  'promisified callback': {
    library: 'function lookUp#(found, done) { setImmediate(done, null, found); }',
    fill: 'const find$ = () => promisify(lookUp#)(NEXT);',
    use: 'await (await find$())(INPUT);',
  },
  'retry helper': {
    repeats: true,
    library: `
      async function withRetry#(attempt, tries = 1) {
        for (let left = tries; ; left--) {
          try { return await attempt(); } catch (error) { if (left <= 1) throw error; }
        }
      }`,
    use: 'await withRetry#(() => NEXT(INPUT));',
  },
};

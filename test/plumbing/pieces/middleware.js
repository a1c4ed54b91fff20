export const MIDDLEWARE = {
  'middleware with next': {
    repeats: true,
    library: `
      class App# {
        stack = [];
        use(layer) { this.stack.push(layer); return this; }
        handle(request) {
          const enter = (index) => this.stack[index]?.(request, () => enter(index + 1));
          return enter(0);
        }
      }`,
    store: 'const server@ = new App#().use((request, next) => next());',
    fill: 'server@.use(async (request, next) => { await NEXT(request.body); return next(); });',
    use: 'await server@.handle({ body: INPUT });',
  },
  'middleware by reduceRight': {
    repeats: true,
    library: `
      const compose# = (layers, last) => layers.reduceRight((inner, layer) => layer(inner), last);
      const timing# = (inner) => async (input) => { Date.now(); return inner(input); };
      const tracing# = (inner) => (...args) => inner(...args);`,
    fill: 'const endpoint$ = compose#([timing#, tracing#], NEXT);',
    use: 'await endpoint$(INPUT);',
  },
  pipeline: {
    repeats: true,
    library:
      'const pipe# = (stages) => (input) => stages.reduce((sofar, stage) => sofar.then(() => stage(input)), Promise.resolve());',
    fill: 'const pipeline$ = pipe#([(input) => typeof input, NEXT, () => null]);',
    use: 'await pipeline$(INPUT);',
  },
  'chain of responsibility': {
    repeats: true,
    library: `
      class Link# {
        constructor(attempt, successor) { this.attempt = attempt; this.successor = successor; }
        async pass(input) { await this.attempt(input); return this.successor?.pass(input); }
      }`,
    fill: 'const chain$ = new Link#(() => null, new Link#(NEXT));',
    use: 'await chain$.pass(INPUT);',
  },
  'plugins with hooks': {
    repeats: true,
    library:
      'async function callHook#(plugins, hook, input) { for (const plugin of plugins) await plugin[hook]?.(input); }',
    store: 'const plugins@ = [{ onClose() {} }];',
    fill: 'plugins@.push({ KEY: NEXT });',
    use: "await callHook#(plugins@, 'KEY', INPUT);",
  },
};

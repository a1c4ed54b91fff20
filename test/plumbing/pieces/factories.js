export const FACTORIES = {
  'factory of closures': {
    library: 'function createRunner#(step) { return { run: (input) => step(input) }; }',
    fill: 'const runner$ = createRunner#(NEXT);',
    use: 'await runner$.run(INPUT);',
  },
  'factory of instances': {
    library: `
      class Driver# {
        constructor(deps) { this.deps = deps; }
        drive(input) { return this.deps.engine(input); }
      }
      const createDriver# = (deps) => new Driver#(deps);`,
    fill: 'const driver$ = createDriver#({ engine: NEXT });',
    use: 'await driver$.drive(INPUT);',
  },
  'factory with defaults': {
    library: `
      const DEFAULTS# = { limit: 10, onItem: () => null };
      function createFeed#(options = {}) {
        const settings = { ...DEFAULTS#, ...options };
        return { publish(item) { return settings.onItem(item); } };
      }`,
    fill: 'const feed$ = createFeed#({ onItem: NEXT });',
    use: 'await feed$.publish(INPUT);',
  },
  'curried factory': {
    library: 'const withLabel# = (label) => (step) => async (input) => ({ label, outcome: await step(input) });',
    fill: "const labelled$ = withLabel#('Audit')(NEXT);",
    use: 'await labelled$(INPUT);',
  },
  builder: {
    library: `
      class Builder# {
        titled(title) { this.title = title; return this; }
        action(callback) { this.callback = callback; return this; }
        build() { const { title, callback } = this; return { title, parse: (line) => callback(line) }; }
      }`,
    fill: "const program$ = new Builder#().titled('Tidy').action(NEXT).build();",
    use: 'await program$.parse(INPUT);',
  },
  'many from one factory': {
    repeats: true,
    library: 'const rule# = (check) => ({ check });',
    fill: 'const rules$ = [rule#(String), rule#(Boolean), rule#(() => 1), rule#(() => 2), rule#(() => 3), rule#(NEXT)];',
    use: 'for (const { check } of rules$) await check(INPUT);',
  },
};

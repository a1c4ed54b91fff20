export const CONTAINERS = {
  'container of values': {
    library: `
      class Locator# {
        services = new Map();
        provide(token, service) { this.services.set(token, service); }
        resolve(token) { return this.services.get(token); }
      }`,
    store: 'const locator@ = new Locator#();',
    fill: "locator@.provide('KEY', { execute: NEXT });",
    use: "await locator@.resolve('KEY').execute(INPUT);",
  },
  'container of lazy singletons': {
    library: `
      class Container# {
        #providers = new Map();
        #instances = new Map();
        bind(token, provider) { this.#providers.set(token, provider); }
        get(token) {
          if (!this.#instances.has(token)) this.#instances.set(token, this.#providers.get(token)(this));
          return this.#instances.get(token);
        }
      }`,
    store: 'const container@ = new Container#();',
    fill: `
      container@.bind('KEYPort', () => NEXT);
      container@.bind('KEY', (scope) => ({ handle: scope.get('KEYPort') }));`,
    use: "await container@.get('KEY').handle(INPUT);",
  },
  'container keyed by symbol': {
    library: `
      function createInjector#() {
        const bindings = new Map();
        return { provide: (token, bound) => bindings.set(token, bound), inject: (token) => bindings.get(token) };
      }`,
    store: 'const injector@ = createInjector#();',
    fill: `
      const TOKEN$ = Symbol('KEY');
      injector@.provide(TOKEN$, NEXT);`,
    use: 'await injector@.inject(TOKEN$)(INPUT);',
  },
  'container that constructs': {
    library: `
      class Kernel# {
        classes = {};
        register(name, Class) { this.classes[name] = Class; }
        make(name) { return new this.classes[name](this); }
      }`,
    store: 'const kernel@ = new Kernel#();',
    fill: `
      class Command$ { handle(input) { return NEXT(input); } }
      kernel@.register('KEY', Command$);`,
    use: "await kernel@.make('KEY').handle(INPUT);",
  },
};

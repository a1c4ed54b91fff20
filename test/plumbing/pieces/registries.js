export const REGISTRIES = {
  'Map registry': {
    store: 'const tools@ = new Map();',
    fill: "tools@.set('KEY', NEXT);",
    use: "await tools@.get('KEY')(INPUT);",
  },
  'Map from entries': {
    fill: "const commands$ = new Map([['help', () => 'Usage'], ['go', NEXT]]);",
    use: "await commands$.get('go')?.(INPUT);",
  },
  'Map behind functions': {
    store: `
      const handlers@ = new Map();
      function register@(name, handler) { handlers@.set(name, handler); }
      function dispatch@(name, payload) {
        const handler = handlers@.get(name);
        if (!handler) throw new Error('No handler for ' + name);
        return handler(payload);
      }`,
    fill: "register@('KEY', NEXT);",
    use: "await dispatch@('KEY', INPUT);",
  },
  'object registry': {
    store: 'const actions@ = {};',
    fill: 'actions@.KEY = NEXT;',
    use: "await actions@['KEY'](INPUT);",
  },
  'Object.assign registry': {
    store: 'const commands@ = Object.create(null);',
    fill: 'Object.assign(commands@, { KEY: NEXT });',
    use: 'const { KEY: command$ } = commands@; await command$(INPUT);',
  },
  'registry class': {
    library: `
      class Registry# {
        entries = {};
        add(name, entry) { this.entries[name] = entry; return this; }
        invoke(name, ...args) { return this.entries[name](...args); }
      }`,
    store: 'const registry@ = new Registry#();',
    fill: "registry@.add('KEY', NEXT);",
    use: "await registry@.invoke('KEY', INPUT);",
  },
  'registry of named objects': {
    library: `
      class Toolbox# {
        #byName = new Map();
        register(tool) { this.#byName.set(tool.name, tool); }
        get(name) { return this.#byName.get(name); }
      }`,
    store: 'const toolbox@ = new Toolbox#();',
    fill: "toolbox@.register({ name: 'KEY', call: NEXT });",
    use: "await toolbox@.get('KEY').call(INPUT);",
  },
  'plugin that installs itself': {
    library: 'function install#(app, plugin) { plugin.setup(app); }',
    store: 'const app@ = { commands: new Map() };',
    fill: "install#(app@, { setup({ commands }) { commands.set('KEY', NEXT); } });",
    use: "await app@.commands.get('KEY')(INPUT);",
  },
  'Object.fromEntries index': {
    library: 'const indexed# = (list) => Object.fromEntries(list.map((entry) => [entry.id, entry]));',
    fill: "const skills$ = indexed#([{ id: 'help', perform: () => 'Usage' }, { id: 'go', perform: NEXT }]);",
    use: 'await skills$.go.perform(INPUT);',
  },
  'list searched by name': {
    fill: "const routes$ = [{ url: '/health', reply: () => 'ok' }, { url: '/go', reply: NEXT }];",
    use: "await routes$.find((route) => route.url === '/go').reply(INPUT);",
  },
  'typed registry': {
    isTyped: true,
    library: `
      class Catalog#<T> {
        private readonly items: Record<string, T> = {};
        put(name: string, item: T): void { this.items[name] = item; }
        take(name: string): T | undefined { return this.items[name]; }
      }`,
    store: 'const catalog@ = new Catalog#<(input: string) => unknown>();',
    fill: "catalog@.put('KEY', NEXT);",
    use: "await catalog@.take('KEY')!(INPUT);",
  },
};

export const INJECTION = {
  'injected function': {
    library: `
      class Service# {
        constructor(step) { this.step = step; }
        run(input) { return this.step(input); }
      }`,
    fill: 'const service$ = new Service#(NEXT);',
    use: 'await service$.run(INPUT);',
  },
  'injected options': {
    library: `
      class Planner# {
        #backend;
        constructor({ backend, retries = 0 }) { this.#backend = backend; this.retries = retries; }
        async plan(goal) { return await this.#backend.send(goal); }
      }`,
    fill: 'const planner$ = new Planner#({ backend: { send: NEXT }, retries: 2 });',
    use: 'await planner$.plan(INPUT);',
  },
  'injected through super': {
    library: `
      class Component# { constructor(deps) { this.deps = deps; } }
      class Reporter# extends Component# {
        constructor(deps, title) { super(deps); this.title = title; }
        report(input) { return this.deps.deliver(input); }
      }`,
    fill: "const reporter$ = new Reporter#({ deliver: NEXT }, 'Daily');",
    use: 'await reporter$.report(INPUT);',
  },
  'injected two deep': {
    library: `
      class Gateway# {
        constructor(transport) { this.transport = transport; }
        post(body) { return this.transport(body); }
      }
      class Client# {
        constructor(transport) { this.gateway = new Gateway#(transport); }
        ask(question) { return this.gateway.post(question); }
      }`,
    fill: 'const client$ = new Client#(NEXT);',
    use: 'await client$.ask(INPUT);',
  },
  'injected by a method': {
    library: `
      class Editor# {
        setSaver(saver) { this.saver = saver; }
        save(text) { return this.saver?.(text); }
      }`,
    store: 'const editor@ = new Editor#();',
    fill: 'editor@.setSaver(NEXT);',
    use: 'await editor@.save(INPUT);',
  },
  'injected by Object.assign': {
    library: `
      class Job# {
        constructor(options) { Object.assign(this, options); }
        start(input) { return this.onStart(input); }
      }`,
    fill: "const job$ = new Job#({ label: 'Nightly', onStart: NEXT });",
    use: 'await job$.start(INPUT);',
  },
  'context handed down': {
    library: `
      const process# = (context, input) => finish#({ ...context, startedAt: Date.now() }, input);
      function finish#({ ports }, input) { return ports.outbox(input); }`,
    fill: 'const context$ = { ports: { outbox: NEXT, clock: () => 0 } };',
    use: 'await process#(context$, INPUT);',
  },
  'injected interface': {
    isTyped: true,
    library: `
      interface Channel# { send(text: string): unknown }
      class Notifier# {
        constructor(private readonly channel: Channel#) {}
        notify(text: string) { return this.channel.send(text); }
      }`,
    fill: `
      class Adapter$ implements Channel# { send(text: string) { return NEXT(text); } }
      const notifier$ = new Notifier#(new Adapter$());`,
    use: 'await notifier$.notify(INPUT);',
  },
};

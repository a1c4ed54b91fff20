const waited = { repeats: true };
const detached = { repeats: true, isDetached: true };

export const EMITTERS = {
  EventEmitter: {
    ...detached,
    store: 'const bus@ = new EventEmitter();',
    fill: "bus@.on('KEY', NEXT);",
    use: "bus@.emit('KEY', INPUT);",
  },
  'EventEmitter with a reply': {
    ...waited,
    store: 'const requests@ = new EventEmitter();',
    fill: "requests@.on('KEY', (input, reply) => reply(NEXT(input)));",
    use: "await new Promise((reply) => requests@.emit('KEY', INPUT, reply));",
  },
  'subclass of EventEmitter': {
    ...detached,
    library: "class Watcher# extends EventEmitter { touch(file) { this.emit('change', file); } }",
    store: 'const watcher@ = new Watcher#();',
    fill: "watcher@.once('change', NEXT);",
    use: 'watcher@.touch(INPUT);',
  },
  'injected EventEmitter': {
    ...waited,
    library: `
      class Subscriber# {
        constructor(events, topic, react) {
          this.react = react;
          events.addListener(topic, this.receive.bind(this));
        }
        receive({ body, reply }) { reply(this.react(body)); }
      }`,
    store: 'const events@ = new EventEmitter();',
    fill: "new Subscriber#(events@, 'KEY', NEXT);",
    use: "await new Promise((reply) => events@.emit('KEY', { body: INPUT, reply }));",
  },
  EventTarget: {
    ...detached,
    store: 'const target@ = new EventTarget();',
    fill: "target@.addEventListener('KEY', (event) => NEXT(event.detail));",
    use: "target@.dispatchEvent(new CustomEvent('KEY', { detail: INPUT }));",
  },
  'emitter class': {
    ...waited,
    library: `
      class Topics# {
        listeners = {};
        on(topic, listener) { (this.listeners[topic] ??= []).push(listener); }
        async emit(topic, ...args) { for (const listener of this.listeners[topic] ?? []) await listener(...args); }
      }`,
    store: 'const topics@ = new Topics#();',
    fill: "topics@.on('KEY', NEXT);",
    use: "await topics@.emit('KEY', INPUT);",
  },
  'set of subscribers': {
    ...waited,
    library: `
      function createSignal#() {
        const subscribers = new Set();
        return {
          subscribe(subscriber) { subscribers.add(subscriber); return () => subscribers.delete(subscriber); },
          publish: (news) => Promise.all([...subscribers].map((subscriber) => subscriber(news))),
        };
      }`,
    store: 'const signal@ = createSignal#();',
    fill: 'signal@.subscribe(NEXT);',
    use: 'await signal@.publish(INPUT);',
  },
};

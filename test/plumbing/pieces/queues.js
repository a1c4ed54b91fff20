export const QUEUES = {
  'list of hooks': {
    repeats: true,
    store: 'const hooks@ = [];',
    fill: 'hooks@.push(NEXT);',
    use: 'for (const hook of hooks@) await hook(INPUT);',
  },
  'list filled by a helper': {
    repeats: true,
    library: 'function enlist#(list, ...members) { list.unshift(...members); }',
    store: 'const checks@ = [() => true];',
    fill: 'enlist#(checks@, NEXT);',
    use: 'await Promise.all(checks@.filter(Boolean).map((check) => check(INPUT)));',
  },
  'queue array': {
    repeats: true,
    library: 'async function drain#(queue) { while (queue.length > 0) await queue.shift()(); }',
    store: 'const backlog@ = [];',
    use: 'backlog@.push(() => NEXT(INPUT)); await drain#(backlog@);',
  },
  'queue class': {
    repeats: true,
    library: `
      class Queue# {
        waiting = [];
        constructor(consumer) { this.consumer = consumer; }
        async enqueue(payload) { this.waiting.push({ payload }); await this.flush(); }
        async flush() { for (const { payload } of this.waiting.splice(0)) await this.consumer(payload); }
      }`,
    fill: 'const queue$ = new Queue#(NEXT);',
    use: 'await queue$.enqueue(INPUT);',
  },
  'queue on a timer': {
    repeats: true,
    isDetached: true,
    library: `
      class Scheduler# {
        due = [];
        schedule(callback, argument) {
          this.due = [...this.due, { callback, argument }];
          setTimeout(() => this.tick());
        }
        tick() { const entry = this.due.pop(); entry.callback(entry.argument); }
      }`,
    store: 'const scheduler@ = new Scheduler#();',
    use: 'scheduler@.schedule(NEXT, INPUT);',
  },
  'concurrency limiter': {
    repeats: true,
    library: `
      function createLimiter#() {
        let tail = Promise.resolve();
        return (job) => {
          const outcome = tail.then(job);
          tail = outcome.catch(() => {});
          return outcome;
        };
      }`,
    store: 'const limit@ = createLimiter#();',
    use: 'await limit@(() => NEXT(INPUT));',
  },
};

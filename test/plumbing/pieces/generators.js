export const GENERATORS = {
  'generator of steps': {
    repeats: true,
    fill: 'function* steps$() { yield String; yield NEXT; }',
    use: 'for (const step of steps$()) await step(INPUT);',
  },
  'async generator': {
    repeats: true,
    library: 'async function* stream#(produce, inputs) { for (const input of inputs) yield await produce(input); }',
    use: 'for await (const chunk of stream#(NEXT, [INPUT])) String(chunk);',
  },
  'delegating generator': {
    repeats: true,
    library: 'function* concat#(...lists) { for (const list of lists) yield* list; }',
    fill: 'const plan$ = () => concat#([() => 0], [NEXT]);',
    use: 'await Promise.all(Array.from(plan$(), (step) => step(INPUT)));',
  },
  'iterable class': {
    repeats: true,
    library: `
      class Checklist# {
        #items = [];
        add(item) { this.#items.push(item); }
        *[Symbol.iterator]() { yield* this.#items; }
      }`,
    store: 'const checklist@ = new Checklist#();',
    fill: 'checklist@.add(NEXT);',
    use: 'for (const item of checklist@) await item(INPUT);',
  },
};

export const CLASSES = {
  'template method': {
    library: `
      class Task# {
        async run(input) { this.prepare(); return this.perform(input); }
        prepare() {}
        perform() { throw new Error('Not implemented'); }
      }`,
    fill: 'class Chore$ extends Task# { perform(input) { return NEXT(input); } }',
    use: 'await new Chore$().run(INPUT);',
  },
  'grandchild that calls super': {
    library: 'class Handler# { handle(input) { return input; } }',
    fill: `
      class Plain$ extends Handler# { handle(input) { return NEXT(super.handle(input)); } }
      class Logged$ extends Plain$ { handle(input) { this.last = input; return super.handle(input); } }`,
    use: 'await new Logged$().handle(INPUT);',
  },
  'field of a subclass': {
    library: 'class Action# { trigger(input) { return this.effect(input); } }',
    fill: 'class Shortcut$ extends Action# { effect = NEXT; }',
    use: 'await new Shortcut$().trigger(INPUT);',
  },
  mixin: {
    library: 'const Runnable# = (Base) => class extends Base { run(input) { return this.step(input); } };',
    fill: `
      class Core$ { step(input) { return NEXT(input); } }
      class Mixed$ extends Runnable#(Core$) {}`,
    use: 'await new Mixed$().run(INPUT);',
  },
  'static create': {
    library: 'class Model# { static create() { return new this(); } }',
    fill: 'class Report$ extends Model# { render(input) { return NEXT(input); } }',
    use: 'await Report$.create().render(INPUT);',
  },
  'singleton class': {
    store: `
      class Hub@ {
        static #instance;
        static get shared() { return (Hub@.#instance ??= new Hub@()); }
        ports = {};
      }`,
    fill: 'Hub@.shared.ports.KEY = NEXT;',
    use: 'await Hub@.shared.ports.KEY(INPUT);',
  },
  'abstract class': {
    isTyped: true,
    library: `
      abstract class Stage# {
        protected abstract apply(input: string): unknown;
        async enter(input: string): Promise<void> { await this.apply(input); }
      }`,
    fill: `
      class Phase$ extends Stage# { protected override apply(input: string) { return NEXT(input); } }
      const stage$: Stage# = new Phase$();`,
    use: 'await stage$.enter(INPUT);',
  },
};

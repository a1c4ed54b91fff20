export const GLOBALS = {
  'global function': {
    fill: 'globalThis.hook$ = NEXT;',
    use: 'await globalThis.hook$(INPUT);',
  },
  'global namespace': {
    store: 'global.host@ = {};',
    fill: 'global.host@.KEY = NEXT;',
    use: 'await host@.KEY(INPUT);',
  },
  'global under a symbol': {
    store: `
      const SLOT@ = Symbol.for('app.state@');
      const state@ = () => (globalThis[SLOT@] ??= {});`,
    fill: 'state@().KEY = NEXT;',
    use: 'await state@().KEY(INPUT);',
  },
  'module variable': {
    store: `
      let current@ = () => null;
      function configure@(backend) { current@ = backend; }
      const backend@ = () => current@;`,
    fill: 'configure@(NEXT);',
    use: 'await backend@()(INPUT);',
  },
};

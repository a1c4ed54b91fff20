// The one place that decides an edit, for both `fix` and the editor. It needs no type checker.
export { editAgentFile } from './agent-files.js';
export { findAllowAll } from './environment.js';
export { addOptionalKey, importedCallee, listsKeysOf } from './option-types.js';
export { removeOrphans } from './orphans.js';
export { kitSpecifier } from './packages.js';
export { planEdits } from './plan.js';
export { carrierOf, siteOf, type Site, type Typing } from './site.js';
export { Source } from './source.js';
export { holderFinder, spansWithin } from './spans.js';
export { suggestEdit } from './suggest.js';
export { applyEdits, offsetsBefore, type TextEdit } from './text-edits.js';

export { createCanonicalMatcher, relativeInside, type CanonicalMatcher } from './canonical.js';
export { HERMES_SCRIPT, programIndex, programName, spawnCommand } from './commands.js';
export { ConfigError, DEFAULTS, RULE_NAMES } from './config.js';
export type { CallSpawner, CommandSpawner, Config, RuleName, Severity } from './config.js';
export { credentialTest, holdsTokenShape, isAllowedName, isCredentialName } from './credentials.js';
export { lazy } from './lazy.js';
export { CONFIG_FILE, CONFIG_VARIABLE, decodeText, findConfigFile, findPolicy, findUp } from './load.js';
export { inlinePolicy, readPolicy, type Policy } from './load.js';

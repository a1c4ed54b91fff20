export { SOURCE_FILE } from './filter.js';
export { keepSites, sitesOf, splitAtDisabledSites } from './finding-sites.js';
export { findWorkspaces, inspect, type InspectOptions, type Inspection } from './inspect.js';
export { findDefaultRoot, loadPolicy, locate, type ConfigSource, type Location } from './locate.js';
export { displayPath, isInside, realPath } from './paths.js';
export { rateFindings, RULE_SUMMARIES, type RatedFinding } from './rules.js';
export { Stamp } from './stamp.js';
export { Workspace, type OnProgress } from './workspace.js';

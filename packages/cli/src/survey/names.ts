// What projects tend to call things. A match is only a candidate, for a trial analysis and then a person to judge.

/** A file without one of these words holds no clue, and is not parsed. */
export const WORTH_READING = /agent|delegate|depth|memor|scratchpad|lessons/i;

const VERB = '(?:spawn|run|launch|start|dispatch|delegate|execute|fork|invoke)';

/** Tested against a name in lower case, without underscores. */
export const SPAWNING_FUNCTION = new RegExp(
  `^(?:${VERB}\\w*(?:agent|child|teammate)(?:session|process|task|cli|loop)?s?|create(?:child|delegated)agent` +
    `|(?:spawn|launch)(?:runner|worker)|delegate(?:task)?|agentloop)$`,
);
export const SPAWNING_METHOD = new RegExp(`^${VERB}$`);
export const SPAWNING_CLASS = /agent(?:executor|runner|launcher|spawner|dispatcher|manager|pool|loop)?$/i;

/** Without one of these words, a function that runs an agent may as well run the top-level one. */
export const ABOUT_A_CHILD = /sub[-_]?agent|child|delegat|teammate|handoff|spawn|launch|dispatch|fork|worker/i;
export const PROGRAM_START = /^(?:\(top level\)|main)$|(?:^|\/)(?:bin\/.*|(?:main|cli|repl|app|server)\.\w+)$/i;
export const ABOUT_TURNS = /tool[-_]?(?:call|use)|function_?call|turn(?<!return)|\btools\b/i;
export const AGENT_CLASS = /agent$/i;
export const LEADING_AGENT = /orchestrat|supervis|coordinat|manager|main|root|lead|parent/i;

export const AGENT_SCRIPT = /[\w.-]*(?:agent|dispatch|delegate)[\w.-]*\.(?:py|sh|rb)\b/i;
export const GUARD = /^(?:assert|check|ensure|enforce)\w*(?:agent|spawn|delegation)\w*depth\w*$|^canspawn/;

export const DEPTH_NAME = /^(?!.*(?:max|limit))\w*(?:depth|(?:agent|nesting)_?level)$/i;
export const ABOUT_AGENTS = /agent|spawn|delegat/i;
export const ABOUT_SUBAGENTS = /sub[-_ ]?agent|child[-_ ]?agent/i;

export const MEMORY_FILE =
  /^(?:[\w.-]*(?:memory|memories|scratchpad|lessons)[\w.-]*\.(?:md|jsonl?|txt|ya?ml)|(?:agents|claude|gemini)\.md)$/i;
export const MEMORY_FOLDER = /^\.?(?:\w+[-_])?memor(?:y|ies)$/;
export const MEMORY_STORE = /^(?!.*inmemory)\w*memor(?:y|ies)(?:store|storage|repo|repository|bank|db|database)?$/i;
export const WRITING_METHOD =
  /^(?:bulk|batch)?(?:store|save|add|put|insert|upsert|append|write|update|patch|delete|remove|remember|forget)/i;
/** A configured method also matches by name on a receiver that cannot be traced, such as a hash or a cache. */
export const COMMON_METHOD = /^(?:add|delete|update|write|append)$/;
export const MEMORY_PATH_FUNCTION = /^(?:get|resolve)\w*memory(?:index|temp)?(?:file|filepath|path|dir|folder)$/;

export const ORCHESTRATOR_FILE = /(?:^|\/)(?:orchestrator|supervisor|coordinator)(?:\/|\.[cm]?[jt]sx?$)/i;
export const SUBAGENT_FOLDER = /^(?:.*?\/)?sub-?agents(?=\/)/i;

/** Only plain names lead up to it, so the match is also a glob. */
export const BUILD_OUTPUT = /^(?:(?!src\/)[\w.-]+\/)*?(?:dist|build|bundle|out)(?=\/)/;

export function folded(name: string): string {
  return name.replace(/[_#-]/g, '').toLowerCase();
}

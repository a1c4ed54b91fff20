/** The fields of a hook's input that the decisions use. */
export interface HookCall {
  event: string;
  tool: string;
  toolInput: Record<string, unknown>;
  toolUseId?: string;
  /** After a call: the id under which its work goes on in the background, if it does. */
  backgroundId?: string;
  /** When an agent stops: the ids of all that still runs in the background. */
  backgroundIds?: string[];
  toolResponse: Record<string, unknown>;
  /** Present only inside a subagent. */
  agentId?: string;
  agentType?: string;
  sessionId?: string;
  transcriptPath?: string;
  permissionMode?: string;
  cwd?: string;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const optionalText = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

export function readHookCall(input: unknown): HookCall {
  if (!isRecord(input)) throw malformed('it is not a JSON object');
  const event = optionalText(input.hook_event_name) ?? 'PreToolUse';
  if (input.agent_id != null && !optionalText(input.agent_id)) throw malformed('"agent_id" is not an id');
  if (event.startsWith('Pre') && !optionalText(input.tool_name)) throw malformed('it has no "tool_name"');
  const response = isRecord(input.tool_response) ? input.tool_response : {};
  const tasks = Array.isArray(input.background_tasks) ? input.background_tasks.filter(isRecord) : undefined;
  return {
    event,
    tool: optionalText(input.tool_name) ?? '',
    toolInput: isRecord(input.tool_input) ? input.tool_input : {},
    toolUseId: optionalText(input.tool_use_id),
    backgroundId: optionalText(response.isAsync ? response.agentId : (response.backgroundTaskId ?? response.taskId)),
    backgroundIds: tasks?.flatMap(({ id }) => optionalText(id) ?? []),
    toolResponse: response,
    agentId: optionalText(input.agent_id),
    agentType: optionalText(input.agent_type),
    sessionId: optionalText(input.session_id),
    transcriptPath: optionalText(input.transcript_path),
    permissionMode: optionalText(input.permission_mode),
    cwd: optionalText(input.cwd),
  };
}

export function textField({ tool, toolInput }: HookCall, name: string): string {
  const value = toolInput[name];
  if (typeof value !== 'string') throw malformed(`the ${tool} call has no "${name}" text`);
  return value;
}

export function malformed(problem: string): Error {
  return new Error(`The hook's input is malformed: ${problem}.`);
}

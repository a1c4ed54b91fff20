// The way to tell that the hooks are live. Where they are not, the command runs and says so itself.
import { identify } from './caller.js';
import { Refusal, type Situation } from './situation.js';

export const PROBE = /^\s*echo\s+(["']?)subagent-doctrine is not live\1\s*$/;

/** A refusal, because that also shows that Claude Code heeds one. */
export async function answerProbe({ call, host, policy, session, configError }: Situation): Promise<never> {
  const { depth } = await identify(call, session);
  const config = configError ? `is broken. ${configError.message}` : `is ${policy.file ?? 'the default'}`;
  const mode = policy.config.enforce ? 'enforces the doctrine' : 'only reports, as "enforce" is false';
  throw new Refusal(
    `subagent-doctrine is live and ${mode}. This refusal is the expected answer. ` +
      `You are at level ${depth}, the root is ${host.root}, and the config ${config}.`,
  );
}

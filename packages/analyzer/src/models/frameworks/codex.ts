// The Codex SDK, and Codex as a tool of the OpenAI Agents SDK.
import { inText, type Framework } from './framework.js';

export const codex: Framework = {
  name: 'codex',
  modules: /^@openai\/(?:codex-sdk|agents-extensions\/experimental\/codex)$/,
  run: {
    callee: /Thread\(\)\.run(?:Streamed)?$/,
    agent: (use) => ({
      texts: [use.argument(0)],
      // A thread that is resumed only sometimes was started here too.
      resumes: use.self.makings().some(({ callee }) => callee.endsWith('startThread'))
        ? []
        : [use.self.options(/\.resumeThread$/)],
      process: { cli: 'codex', env: use.self.options(/^Codex$/).get('env') },
      carriers: [inText(0)],
    }),
  },
  asTool: {
    callee: /^codexTool$/,
    agent: (use) => {
      const options = use.argument(0);
      const client = options.get('codex').options().or(options.get('codexOptions'));
      return { resumes: [options.get('threadId')], process: { cli: 'codex', env: client.get('env') } };
    },
  },
  advice: 'put a line "KEY: <level>" in its prompt, or give Codex env: subagentEnv()',
};

import { query, type Options } from '@anthropic-ai/claude-agent-sdk';
import { withDoctrine } from '@subagent-doctrine/adapters/claude';

declare const given: Options;

const kept = withDoctrine({ cwd: '.', permissionMode: 'default' });
const cwd: string = kept.cwd;

query({ prompt: cwd, options: kept });
query({ prompt: '', options: withDoctrine(given) });
query({ prompt: '', options: withDoctrine() });
query({
  prompt: '',
  options: withDoctrine({ hooks: { Stop: [{ hooks: [async (input) => ({ systemMessage: input.cwd })] }] } }),
});

// @ts-expect-error The SDK has no such mode.
withDoctrine({ permissionMode: 'anything' });

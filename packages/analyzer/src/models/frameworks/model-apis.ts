// The providers' own clients. A request that offers tools is one turn of a loop that the project writes itself.
import type { Framework } from './framework.js';

export const modelApis: Framework = {
  name: 'model-api',
  modules: /^(?:openai|groq-sdk|ollama|@anthropic-ai\/(?:sdk|bedrock-sdk|vertex-sdk)|@google\/genai)$/,
  run: {
    callee:
      /\.(?:(?:completions|responses|messages)\.(?:create|stream)|generateContent(?:Stream)?)$|^(?:Ollama\(\)\.)?chat$/,
    agent: (use) => {
      const request = use.argument(0);
      const hasTools = request.get('tools').isWritten || request.get('config', 'tools').isWritten;
      return hasTools ? { options: [request], isTurn: true } : undefined;
    },
  },
  advice: 'put a line "KEY: <level>" in its system prompt',
};

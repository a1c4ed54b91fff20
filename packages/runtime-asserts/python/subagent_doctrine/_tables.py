"""Generated from the tables of the shell package, by test/python.test.js."""

# ruff: noqa: E501
import json

LAUNCHERS = json.loads(r"""[
{"names":"builtin busybox command nohup setsid"},
{"names":"env cross-env","valued":"u unset C chdir S split-string","line":"S split-string","folder":"C chdir"},
{"names":"exec","valued":"a"},
{"names":"flock","valued":"w timeout E c command","line":"c command","hasOperand":true},
{"names":"ionice nice","valued":"c n adjustment"},
{"names":"stdbuf","valued":"i o e"},
{"names":"sudo doas","valued":"u user g group C D chdir","folder":"D chdir"},
{"names":"time","valued":"f o"},
{"names":"timeout gtimeout","valued":"s signal k kill-after","hasOperand":true},
{"names":"xargs","valued":"I n P L d a s E"},
{"names":"npx pnpx bunx","valued":"p package c call","line":"c call"},
{"names":"npm pnpm yarn","valued":"C dir cwd prefix filter package","verbs":"exec dlx x"},
{"names":"uvx","valued":"from with p python project directory env-file"},
{"names":"uv pipx poetry pipenv pdm","valued":"C with p python project directory package env-file extra group spec","folder":"directory","verbs":"run"},
{"names":"conda mamba micromamba","valued":"n name p prefix r","verbs":"run"},
{"names":"sh bash zsh dash ksh ash source .","isInterpreter":true,"valued":"o O"},
{"names":"python pypy py","isInterpreter":true,"valued":"W X"},
{"names":"node nodejs tsx ts-node bun","isInterpreter":true,"valued":"r require import loader C conditions env-file project tsconfig"},
{"names":"deno","isInterpreter":true,"valued":"c config"},
{"names":"ruby perl","isInterpreter":true,"valued":"r C"}
]""")

AGENT_CLIS = json.loads(r"""[
{"name":"claude","programs":["claude","claude-code"],"headless":["-p","--print","--bg","--background","--input-format=stream-json"],"barePrompt":{"switches":["--dangerously-skip-permissions","--verbose","--bare","-c","--continue"]},"resumes":["-c","--continue","-r","--resume"],"keys":["ANTHROPIC_API_KEY","ANTHROPIC_AUTH_TOKEN","CLAUDE_CODE_OAUTH_TOKEN","ANTHROPIC_FOUNDRY_API_KEY","AWS_BEARER_TOKEN_BEDROCK"]},
{"name":"codex","programs":["codex"],"headless":["exec","e","review"],"resumes":["resume","fork"],"keys":["OPENAI_API_KEY","CODEX_API_KEY","CODEX_ACCESS_TOKEN"]},
{"name":"gemini","programs":["gemini","gemini-cli"],"headless":["-p","--prompt"],"barePrompt":{"switches":["-y","--yolo","-s","--sandbox","-d","--debug"]},"resumes":["-r","--resume"],"keys":["GEMINI_API_KEY","GOOGLE_API_KEY"]},
{"name":"opencode","programs":["opencode","opencode-ai"],"headless":["run"],"resumes":["-c","--continue","-s","--session"],"keys":["ANTHROPIC_API_KEY","ANTHROPIC_AUTH_TOKEN","GEMINI_API_KEY","GOOGLE_API_KEY","ANTHROPIC_OAUTH_TOKEN","CEREBRAS_API_KEY","GROQ_API_KEY","OPENAI_API_KEY","OPENROUTER_API_KEY","XAI_API_KEY","ZAI_API_KEY"]},
{"name":"qwen","programs":["qwen","qwen-code"],"headless":["-p","--prompt","--input-format=stream-json"],"barePrompt":{"switches":["-y","--yolo","-s","--sandbox","-d","--debug","--continue"]},"resumes":["--continue","--resume"],"keys":["DASHSCOPE_API_KEY","BAILIAN_CODING_PLAN_API_KEY","ANTHROPIC_API_KEY","ANTHROPIC_AUTH_TOKEN","GEMINI_API_KEY","GOOGLE_API_KEY","ANTHROPIC_OAUTH_TOKEN","CEREBRAS_API_KEY","GROQ_API_KEY","OPENAI_API_KEY","OPENROUTER_API_KEY","XAI_API_KEY","ZAI_API_KEY"]},
{"name":"cursor-agent","programs":["cursor-agent"],"headless":["-p","--print"],"resumes":["--continue","--resume"],"keys":["CURSOR_API_KEY"]},
{"name":"copilot","programs":["copilot","gh copilot"],"headless":["-p","--prompt","workflow run"],"resumes":["--continue","--resume"],"keys":["COPILOT_GITHUB_TOKEN","GH_TOKEN","GITHUB_TOKEN"]},
{"name":"pi","programs":["pi","pi-coding-agent"],"headless":["-p","--print","--mode=json","--mode=rpc"],"resumes":["-c","--continue","-r","--resume"],"keys":["ANTHROPIC_API_KEY","ANTHROPIC_AUTH_TOKEN","GEMINI_API_KEY","GOOGLE_API_KEY","ANTHROPIC_OAUTH_TOKEN","CEREBRAS_API_KEY","GROQ_API_KEY","OPENAI_API_KEY","OPENROUTER_API_KEY","XAI_API_KEY","ZAI_API_KEY"]},
{"name":"hermes","programs":["hermes"],"headless":["-z","--oneshot","chat -q","chat --query","chat --query-file"],"resumes":["-c","--continue","-r","--resume"],"keys":["ANTHROPIC_API_KEY","ANTHROPIC_AUTH_TOKEN","GEMINI_API_KEY","GOOGLE_API_KEY","ANTHROPIC_OAUTH_TOKEN","CEREBRAS_API_KEY","GROQ_API_KEY","OPENAI_API_KEY","OPENROUTER_API_KEY","XAI_API_KEY","ZAI_API_KEY"]}
]""")

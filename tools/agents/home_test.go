//go:build agents && linux

package agents

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/testenv"
)

const madeUpKey = "sk-made-up-00000000000000000000"

// copilotCache is where copilot unpacks itself. The worlds share it, so that happens once.
var copilotCache = os.Getenv("HOME") + "/copilot"

// variables point the agents at the model, and keep them from looking for anything else.
func variables(url string) []string {
	return []string{
		"ANTHROPIC_API_KEY=" + madeUpKey, "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
		"SCRIPTED_KEY=" + madeUpKey,
		"GEMINI_API_KEY=" + madeUpKey, "GOOGLE_GEMINI_BASE_URL=" + url,
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=gpt-4.1", "COPILOT_PKG_CACHE_HOME=" + copilotCache,
		"COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_PROVIDER_API_KEY=" + madeUpKey,
		"PI_OFFLINE=1",
		"npm_config_offline=true", "COLORTERM=truecolor",
		"IW_AGENT_TIMEOUT=30s", // several agents share the machine
	}
}

// writeSettings makes a user who has logged in to each agent, has each ask before it
// runs a command, and has trusted no folder.
func writeSettings(home *testenv.Home, url string) {
	home.Write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "theme": "dark",
"customApiKeyResponses": {"approved": [%q], "rejected": []}}`, madeUpKey[len(madeUpKey)-20:]))
	home.Write(".claude/settings.json", `{"permissions": {"defaultMode": "default", "disableAutoMode": "disable"}}`)
	home.Write(".codex/config.toml", fmt.Sprintf(`model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`, url))
	home.Write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"},
"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`)
	home.Write(".config/opencode/opencode.json", fmt.Sprintf(`{"autoupdate": false, "share": "disabled", "permission": {"bash": "ask"},
"model": "scripted/model", "enabled_providers": ["scripted"], "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible",
"options": {"baseURL": "%s/v1", "apiKey": %q}, "models": {"model": {}}}}}`, url, madeUpKey))
	// Without these, opencode 1 spends its first minute on trying to install its plugins' library.
	home.Write(".config/opencode/node_modules/.keep", "")
	home.Write(".config/opencode/package-lock.json", `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`)
	home.Write(".qwen/.env", fmt.Sprintf("OPENAI_API_KEY=%s\nOPENAI_BASE_URL=%s/v1\nOPENAI_MODEL=scripted\n", madeUpKey, url))
	home.Write(".qwen/settings.json", `{"security": {"auth": {"selectedType": "openai"}}, "tools": {"approvalMode": "default", "useRipgrep": false}, "permissions": {"allow": ["Agent"]},
"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`)
	home.Write(".pi/agent/settings.json", `{"defaultProvider": "scripted", "defaultModel": "model"}`)
	home.Write(".pi/agent/models.json", fmt.Sprintf(`{"providers": {"scripted":
{"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": %q, "models": [{"id": "model"}]}}}`, url, madeUpKey))
	home.Write(".pi/agent/extensions/ask.js", piExtension)
}

// piExtension has pi ask before it runs a command, and lets its model ask. pi itself does neither.
const piExtension = `export default (pi) => {
  pi.on("tool_call", async ({ toolName, input }, { ui }) => {
    if (toolName === "bash" && !(await ui.confirm("Run this?", input.command))) return { block: true };
  });
  pi.registerTool({
    name: "question", label: "Question", description: "Ask the user", parameters: { type: "object", properties: {} },
    execute: async (id, { questions: [asked] }, signal, update, { ui }) => {
      const chosen = await ui.select(asked.question, asked.options.map((option) => option.label));
      return { content: [{ type: "text", text: chosen ?? "Dismissed" }] };
    },
  });
};
`

// processesOf are those of the tests' namespace that have this home.
func processesOf(home *testenv.Home) []proc.Process {
	return proc.Others(func(pid int) bool {
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		return slices.Contains(strings.Split(string(environment), "\x00"), "HOME="+home.Dir)
	})
}

// endDaemons ends what the agents of this home have left running.
func endDaemons(home *testenv.Home) {
	for _, process := range processesOf(home) {
		process.Signal(syscall.SIGKILL)
	}
}

package supervise

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/store"
)

// pluginEnv has an agent load iw's plugin for one launch, beside what the variable
// holds already. It is empty for a kind that has no plugin.
func pluginEnv(site agent.StateDir, settings profile.Settings) ([]string, error) {
	if settings.PluginVariable == "" || site == "" {
		return nil, nil
	}
	var given map[string]any
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(settings.PluginVariable), "{}")), &given); err != nil || given == nil {
		return nil, fmt.Errorf("%s is not a plain JSON object", settings.PluginVariable)
	}
	file := url.URL{Scheme: "file", Path: filepath.Join(string(site), "agent-plugin.js")}
	if err := store.WriteAtomic(file.Path, []byte(settings.Plugin), 0o600); err != nil {
		return nil, err
	}
	plugins, _ := given["plugin"].([]any)
	given["plugin"] = append(plugins, file.String())
	value, err := json.Marshal(given)
	return []string{settings.PluginVariable + "=" + string(value)}, err
}

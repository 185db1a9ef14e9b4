package consent

import "github.com/iterative-works/iw/internal/config"

// AllowSettings asks whether a project may run or set these.
type AllowSettings struct {
	Project  string
	Settings []config.Setting
	// OnlyFromFile is false if iw has worked some of them out, such as the host that gets a token.
	OnlyFromFile bool
}

// SettingsShown are settings that iw trust allows without a question.
type SettingsShown struct{ Settings []config.Setting }

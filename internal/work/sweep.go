package work

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
)

// SweepCommand is the hidden command that calls Sweep.
const SweepCommand = "__sweep"

// trashPolicy is the trash settings in force. Without consent, a project can
// still make entries last longer, since that destroys nothing.
func (p *Project) trashPolicy() trash.Policy {
	settings := p.loaded.Full.Trash
	if p.trashLacksConsent() {
		settings = config.Trash{Keep: max(settings.Keep, p.Config.Trash.Keep), Discard: p.Config.Trash.Discard}
	}
	return trash.Policy{Keep: settings.Keep, Discard: settings.Discard}
}

func (p *Project) trashLacksConsent() bool {
	if !slices.ContainsFunc(p.loaded.Guarded, func(s config.Setting) bool { return strings.HasPrefix(s.Key, "trash") }) {
		return false
	}
	given, _ := consent.Given(p.Repo.Common, p.loaded.Guarded)
	return !given
}

// SweepLater starts a sweep of the trash that outlives this command, if one is
// due. A failure is not this command's: the next one tries again.
func SweepLater(ctx context.Context, p *Project) {
	if !p.trash().Due(time.Now(), func() time.Duration { return p.trashPolicy().Keep }) {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = run.Cmd{Name: self, Args: []string{SweepCommand, "--backend", p.Backend.Describe().Name, "-C", p.Repo.Root()}}.Detach(ctx)
	}
}

// Sweep deletes what has expired, and the rebuildable folders of the rest.
func Sweep(ctx context.Context, p *Project) error {
	return p.trash().Sweep(ctx, time.Now(), p.trashPolicy())
}

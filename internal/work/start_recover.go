package work

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/internal/store"
)

// journal exists from before a start changes anything until it is complete.
func (p *Project) journal(key string) store.File[source] {
	return store.File[source]{Path: filepath.Join(p.Repo.StateDir(), "starting", key+".json"), Version: 1}
}

// killedStarts lists the keys whose start was killed midway.
func (p *Project) killedStarts() []string {
	entries, _ := os.ReadDir(filepath.Dir(p.journal("").Path))
	var keys []string
	for _, entry := range entries {
		if key, ok := strings.CutSuffix(entry.Name(), ".json"); ok && !store.Held(p.keyLockPath(key)) {
			keys = append(keys, key)
		}
	}
	return keys
}

// repairKilledStart takes back a killed start, unless its checkout is whole:
// the user may have worked there, so that one stays for iw open to complete.
func (p *Project) repairKilledStart(ctx context.Context, key string) (whole bool, err error) {
	lock, err := p.lockKey(ctx, key)
	if err != nil {
		return false, err
	}
	defer lock.Release()
	_, whole, err = p.recoverStart(ctx, key)
	return whole, err
}

// recoverStart needs the key's lock, which the killed start's git held to its end.
func (p *Project) recoverStart(ctx context.Context, key string) (src source, whole bool, err error) {
	src, found, err := p.journal(key).Read()
	if err != nil || !found {
		return src, false, err
	}
	p.Repo.ClearLocks(src.Addition)
	all, err := p.Repo.Worktrees(ctx)
	if err != nil {
		return src, false, err
	}
	for _, w := range all {
		if w.CheckedOut() && w.Dir == src.Dir && !w.Missing {
			return src, true, nil
		} else if w.CheckedOut() && (w.Dir == src.Dir || w.Branch == src.Branch) {
			// It was moved or deleted since, and is an issue like any other.
			return src, false, p.journal(key).Remove()
		}
	}
	return src, false, p.takeBack(ctx, key, src, true)
}

// finishKilledStart completes the key's killed start, or else clears what that left.
func (l launcher) finishKilledStart(ctx context.Context, key string) (a arrival, finished bool, err error) {
	src, whole, err := l.recoverStart(ctx, key)
	if err != nil || !whole {
		return a, false, err
	}
	l.UI.Say("Finishing the interrupted start of %s...", key)
	a, err = l.complete(ctx, key, src)
	return a, true, err
}

// takeBack removes what a start made. A folder with files that are neither the
// commit's nor copies from the main checkout is set aside instead. Ignored files
// count only after a kill, when the user has had time to make them.
func (p *Project) takeBack(ctx context.Context, key string, src source, killed bool) error {
	admin := git.AdminOf(src.Dir)
	if admin != "" && filepath.Dir(admin) == filepath.Join(p.Repo.Common, "worktrees") {
		if _, err := ports.Release(ctx, admin); err != nil {
			return err
		}
		// From here on, a kill must not leave what looks like a whole checkout.
		if err := os.RemoveAll(filepath.Join(admin, "index")); err != nil {
			return err
		}
		if err := p.dropFolder(ctx, src, killed); err != nil {
			return err
		}
	} else if entries, _ := os.ReadDir(src.Dir); admin == "" && len(entries) <= 1 {
		// git had got no further than an empty folder, or an empty .git file.
		if info, err := os.Lstat(filepath.Join(src.Dir, ".git")); err == nil && info.Size() == 0 {
			_ = os.Remove(filepath.Join(src.Dir, ".git"))
		}
		if paths.IsDir(src.Dir) {
			_ = os.Remove(src.Dir)
		}
	}
	if err := p.Repo.Unregister(ctx, src.Addition); err != nil {
		return err
	}
	return p.journal(key).Remove()
}

func (p *Project) dropFolder(ctx context.Context, src source, withIgnored bool) error {
	strays, err := p.Repo.Strays(ctx, src.Addition, withIgnored)
	strays = slices.DeleteFunc(strays, func(name string) bool {
		return p.Repo.Main != "" && sameFile(filepath.Join(src.Dir, name), filepath.Join(p.Repo.Main, name))
	})
	if err == nil && len(strays) == 0 {
		// .git goes last, so that a rerun can tell that the rest is iw's.
		entries, _ := os.ReadDir(src.Dir)
		for _, entry := range entries {
			if entry.Name() != ".git" {
				err = errors.Join(err, os.RemoveAll(filepath.Join(src.Dir, entry.Name())))
			}
		}
		if err == nil {
			return os.RemoveAll(src.Dir)
		}
	}
	aside := src.Dir + ".kept-" + time.Now().Format("20060102-150405.000")
	if err := os.Rename(src.Dir, aside); err != nil {
		return err
	}
	p.UI.Warn("The unfinished worktree may hold files of yours (%s), so it is kept at %s", some(strays), aside)
	return os.Remove(filepath.Join(aside, ".git"))
}

// sameFile reports whether a is a link to b, or a copy of it.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return false
	}
	if os.SameFile(infoA, infoB) {
		return true
	}
	const largest = 16 << 20
	if !infoA.Mode().IsRegular() || !infoB.Mode().IsRegular() || infoA.Size() != infoB.Size() || infoA.Size() > largest {
		return false
	}
	dataA, errA := os.ReadFile(a)
	dataB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(dataA, dataB)
}

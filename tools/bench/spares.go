package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// keepSpare has iw keep one, with these further settings.
func (s site) keepSpare(settings string) {
	s.Write(".config/iw/config.conf", "worktree.spares = 1\n"+settings)
	s.time(line(s.b.iw, "warm"))
}

// timeFromSpare then replaces the spare, so that no refill runs beside the next contender.
func (s site) timeFromSpare(commands ...[]string) time.Duration {
	spares, _ := filepath.Glob(filepath.Join(s.Root, ".iw-spare-*"))
	took := s.time(commands...)
	if len(spares) != 1 || paths.Exists(spares[0]) {
		s.b.Fatal("the start did not take the spare of ", spares)
	}
	s.time(line(s.b.iw, "warm"))
	return took
}

// startFromSpare has each start find the spare one commit of 20 files behind.
func (b *bench) startFromSpare(target float64) {
	s := b.newSite(testenv.Tmux, large)
	s.keepSpare("")
	b.race(row{"start with a spare", large, target}, b.slowRounds(), []tool{s.bare(), s.iw()}, func(t tool, key string) time.Duration {
		if t.name != "iw" {
			s.settle()
			return s.time(t.start(key)...)
		}
		s.Run(s.dir, "sh", "-ec", "for n in $(seq 20); do echo more >>src/0/$n.txt; done; git commit -qam More")
		s.settle()
		return s.timeFromSpare(t.start(key)...)
	})
}

// viteApp is React and TypeScript, with a linter.
var viteApp = map[string]string{
	"package.json": `{
  "name": "app", "private": true, "type": "module", "scripts": {"build": "vite build"},
  "dependencies": {"react": "^19", "react-dom": "^19"},
  "devDependencies": {
    "vite": "^6", "@vitejs/plugin-react": "^4", "typescript": "^5", "@types/react": "^19", "@types/react-dom": "^19",
    "eslint": "^9", "typescript-eslint": "^8", "eslint-plugin-react-hooks": "^5"
  }
}`,
	".gitignore":     "node_modules\ndist\n",
	"index.html":     `<div id="root"></div><script type="module" src="/src/main.tsx"></script>`,
	"vite.config.ts": "import react from '@vitejs/plugin-react'\nexport default {plugins: [react()]}\n",
	"src/main.tsx":   "import {createRoot} from 'react-dom/client'\ncreateRoot(document.getElementById('root')!).render(<h1>Hello</h1>)\n",
}

// viteHooks are those that docs/spares.md recommends.
const viteHooks = `hooks.warm = "npm ci && cp package-lock.json node_modules/.installed"
hooks.setup = "cmp -s package-lock.json node_modules/.installed || npm ci"`

// startVite times the way to an app whose packages are installed. All of them come
// from npm's cache, which favours the contenders that wait for npm.
func (b *bench) startVite(target float64) {
	r := row{job: "start to a ready Vite app with a spare, against checkout and `npm ci`", target: target}
	if r.skipped("npm") {
		return
	}
	s := b.newSite(testenv.Tmux, 0, "npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false")
	for name, text := range viteApp {
		s.Write(filepath.Join(s.dir, name), text)
	}
	// Only this command needs a registry, so it runs with the user's own settings.
	args := []string{"install", "--no-audit", "--omit-lockfile-registry-resolved=false", "--cache", filepath.Join(s.Dir, ".npm")}
	install := run.Cmd{Name: "npm", Args: args, Dir: s.dir, Env: os.Environ()}
	if err := install.Run(context.Background()); err != nil {
		r.print(map[string]string{"iw": "needs npm's registry"}, 0)
		return
	}
	s.git("add", ".")
	s.git("commit", "-qm", "app")
	s.keepSpare(viteHooks)
	b.race(r, b.slowRounds()/2+1, s.tools(), func(t tool, key string) time.Duration {
		s.settle()
		if t.name == "iw" {
			return s.timeFromSpare(append(t.start(key)[0], "--wait"))
		}
		return s.time(append(t.start(key), line("npm", "ci", "--prefix", t.dir(key)))...)
	})
	s.time(line("npm", "run", "build", "--prefix", s.usualDir(s.iw().key(1))))
}

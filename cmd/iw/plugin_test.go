package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/testenv"
)

// pluginUser sits before a real herdr that has the plugin, and the settings of the manual.
type pluginUser struct {
	*project
	monitor testenv.Monitor
}

func (u pluginUser) sees(pattern string) {
	u.t.Helper()
	var screen string
	defer func() { u.t.Logf("looking for %s:\n%s", pattern, screen) }()
	testenv.Eventually(u.t, pattern, func() bool {
		screen = u.monitor.Screen()
		return regexp.MustCompile(pattern).MatchString(screen)
	})
}

// arrivesIn waits until the popup has closed, and the workspace has focus.
func (u pluginUser) arrivesIn(name string) {
	u.t.Helper()
	defer func() { u.t.Logf("on the way to %s:\n%s", name, u.monitor.Screen()) }()
	testenv.Eventually(u.t, "focus on "+name, func() bool {
		workspace, open := workspaceNamed(u.Server, name)
		focused, _ := u.Focused()
		return open && focused == workspace.ID && !strings.Contains(u.monitor.Screen(), "iw: ")
	})
}

// clicks prints a link in the pane that has focus, and Ctrl-clicks it.
func (u pluginUser) clicks(link string) {
	u.t.Helper()
	u.monitor.Type("clear; echo " + link + "' '\r")
	u.sees(`│` + regexp.QuoteMeta(link))
	rows := strings.Split(u.monitor.Screen(), "\n")
	row := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, "│"+link) })
	before, _, _ := strings.Cut(rows[row], link)
	const leftWithCtrl = 16
	u.monitor.Type(fmt.Sprintf("\x1b[<%[1]d;%[2]d;%[3]dM\x1b[<%[1]d;%[2]d;%[3]dm", leftWithCtrl, ansi.StringWidth(before)+5, row+1))
}

func TestTheHerdrPlugin(t *testing.T) {
	t.Parallel()
	testenv.Need(t, testenv.Herdr)
	host := mock.Start(t, mock.Gitea())
	host.With(func(w *mock.World) {
		w.Issues = []mock.Issue{{Number: 12, Title: "Fix totals", Mine: true}, {Number: 13, Title: "Export orders", Mine: true}}
	})
	config := "tracker { type = gitea, teamPrefix = SHOP }\n" + `panes.server { auto = true, run = """echo "$IW_KEY" >>~/served; sleep 600""" }`
	p := newProject(t, testenv.Herdr, config, append(host.Env, pathWithIW())...)
	host.Adopt(p.Home, p.dir)
	settings := read(p.Dir, ".config/herdr/config.toml")
	for _, e := range manualExamples(t) {
		if strings.HasPrefix(e.place, "attention.md") && e.language == "toml" {
			settings += e.text
		}
	}
	p.Write(".config/herdr/config.toml", settings)
	plugin, _ := filepath.Abs("../../herdr-plugin")
	p.CLI("plugin", "link", plugin)
	p.Restart()
	home, _ := p.Open("home", filepath.Dir(p.Write(filepath.Join(p.dir, `an "odd\ $folder`, "file"), "")))
	u := pluginUser{p, p.Monitor(home)}
	u.sees(`ready\$`)

	link := host.Repo().URL() + "/issues/12"
	u.clicks(strings.Replace(link, "/issues", "-other/issues", 1))
	u.sees(`(?s)That is an issue of.*Press Enter`)
	u.monitor.Type("\r")
	u.arrivesIn("home")
	for _, link := range []string{link, link + "#issuecomment-1"} { // the first click starts the issue, and the second goes there
		p.CLI("workspace", "focus", home)
		u.sees(`/issues/12`)
		u.clicks(link)
		u.arrivesIn("app-SHOP-12")
	}

	p.CLI("workspace", "focus", home)
	p.CLI("plugin", "action", "invoke", "iw.start")
	u.sees(`Allow this\?`)
	u.monitor.Type("y\r")
	u.sees(`Export orders`)
	u.monitor.Type("Export")
	u.sees(`1/2`)
	u.monitor.Type("\r")
	u.arrivesIn("app-SHOP-13")

	p.CLI("plugin", "action", "invoke", "iw.pick")
	u.sees(`2/2`)
	u.monitor.Type("\x03")
	u.arrivesIn("app-SHOP-13")
	p.CLI("plugin", "action", "invoke", "iw.pick")
	u.sees(`2/2`)
	u.monitor.Type("SHOP-12")
	u.sees(`1/2`)
	u.monitor.Type("\r")
	u.arrivesIn("app-SHOP-12")

	u.monitor.Type("\x02i")
	u.sees(`(?s)iw: dashboard.*SHOP-12.*SHOP-13`)
	u.monitor.Type("2")
	u.arrivesIn("app-SHOP-13")

	p.Run(p.worktree("SHOP-12"), "sh", "-ec", "echo 1 >total.txt; git add total.txt; git commit -qm Total")
	p.iw("pr", "create", "12")
	mockService{host}.setCheck(p.git("rev-parse", "SHOP-12"), forge.Failed)
	p.iw("list", "--refresh")
	u.sees(`#1 failed`)

	served := func(times int) func() bool {
		return func() bool { return strings.Count(read(p.Dir, "served"), "SHOP-") == 2*times }
	}
	testenv.Eventually(t, "both issues' panes to run", served(1))
	p.Restart()
	testenv.Eventually(t, "both to run again", served(2))
	u.monitor = p.Monitor(home)
	u.sees(`#1 failed`)
}

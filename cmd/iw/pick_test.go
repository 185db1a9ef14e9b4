package main

import "testing"

func TestPickFromAnywhere(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.iw("start", "IW-1", "IW-2", "--no-focus")
		p.iw("-C", p.Repo("api"), "start", "IW-1", "--no-focus")

		s := p.shellScreen(100, 20, "cd ../app-IW-1; iw open --pick --no-focus")
		s.shows(`2/2`)
		s.press("IW-2")
		s.shows(`1/2`)
		s.press("\r")
		s.shows(`'app-IW-2' is open(?s:.*)\nready\$`)

		// The row's repository counts, though another has the same key.
		s.press("cd; iw open --pick --no-focus\r")
		s.shows(`3/3`)
		s.press("api")
		s.shows(`1/3`)
		s.press("\r")
		s.shows(`'api-IW-1' is open`)
	})
}

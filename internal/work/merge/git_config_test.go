package merge

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/remove"
)

func TestMergeFollowsGitsSettingsAndState(t *testing.T) {
	t.Parallel()
	const (
		baseMoves = "git commit -q --allow-empty -m other;"
		encoding  = baseMoves + "git config i18n.logOutputEncoding ISO-8859-2"
		reverted  = "git cherry-pick -x IW-1; git revert --no-edit HEAD"
		signing   = "git config gpg.format ssh; git config user.signingKey $PWD/../key; git config commit.gpgSign true;"
		verifying = signing + `ssh-keygen -q -t ed25519 -N "" -f ../key; echo "* $(cat ../key.pub)" >../signers
			git config gpg.ssh.allowedSignersFile $PWD/../signers; git config merge.verifySignatures true;`
	)
	for name, c := range map[string]struct {
		script string
		method project.MergeMethod
		// Either refusal is part of the error, or the work lands in a commit with this subject.
		refusal, subject string
		signed           bool
	}{
		"a strategy leaves no work out, and --no-ff holds": {
			script: "git config pull.twohead ours; git config branch.main.mergeOptions '--no-ff -s ours'",
			method: project.ByMerge, subject: "Merge branch 'IW-1' into main",
		},
		"only fast-forwards":            {script: baseMoves + "git config merge.ff only", method: project.ByMerge, refusal: "only fast-forwards"},
		"the log's encoding, rebased":   {script: encoding, method: project.ByRebase, subject: "Žlutý"},
		"the log's encoding, squashed":  {script: encoding, method: project.BySquash, subject: "Žlutý"},
		"reverted work, rebased":        {script: reverted, method: project.ByRebase, subject: "Žlutý"},
		"reverted work, squashed":       {script: reverted, method: project.BySquash, subject: "Žlutý"},
		"a revert in progress":          {script: "touch b; git add b; git commit -qm b; git revert --no-commit HEAD", method: project.BySquash, refusal: "main has a revert in progress"},
		"the base's checkout is away":   {script: "git switch -qc other; git worktree add -q --lock ../stick main; mkdir ../away; mv ../stick ../away", method: project.BySquash, refusal: "locked and not there"},
		"ssh: no key to sign with":      {script: baseMoves + signing, method: project.BySquash, refusal: "Cannot land 'IW-1' on main. Nothing was changed"},
		"ssh: the branch is not signed": {script: baseMoves + verifying, method: project.BySquash, refusal: "only trusted signatures"},
		"ssh: the branch is signed": {
			script: baseMoves + verifying + "git -C ../app-IW-1 commit --amend --no-edit --gpg-sign",
			method: project.BySquash, subject: "Žlutý", signed: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, found := run.LookPath("ssh-keygen"); !found && strings.HasPrefix(name, "ssh:") {
				t.Skip("no ssh-keygen")
			}
			f := projecttest.New(t, "")
			f.Commit(f.Stack("IW-1", "main"), "a", "ours")
			f.Sh("git -C ../app-IW-1 commit -q --amend -m Žlutý")
			f.Sh(c.script)
			_, err := Merge(t.Context(), f.Project(), f.Caller(), remove.TargetOf(f.Checkout("IW-1")), Request{Method: c.method, Keep: true})
			landed := f.Sh("git ls-tree --name-only main a") == "a"
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) || landed {
					t.Errorf("landed is %t, with %v", landed, err)
				}
				return
			}
			if subject := f.Sh("git log -1 --encoding=UTF-8 --format=%s main"); err != nil || !landed || subject != c.subject {
				t.Errorf("landed is %t, as %q, with %v", landed, subject, err)
			}
			if c.signed {
				f.Sh("git verify-commit main")
			}
		})
	}
}

package doctor

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
)

func checkScalaHooks(repo *git.Repo) doctor.Check {
	return func(context.Context) []doctor.Result {
		files := project.ScalaHooks(repo.Root())
		if len(files) == 0 {
			return nil
		}
		return []doctor.Result{warned("Scala hooks", "These cannot run: "+strings.Join(files, ", "), project.ScalaRemedy)}
	}
}

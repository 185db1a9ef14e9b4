package work

import (
	"context"

	"github.com/iterative-works/iw/doctor"
)

const leftoversName = "Leftovers"

// checkLeftovers reports what killed commands have left, and with fix repairs it.
func (p *Project) checkLeftovers(fix bool) doctor.Check {
	return func(ctx context.Context) []doctor.Result {
		results := p.startLeftovers(ctx, fix)
		results = append(results, p.trashLeftovers(ctx, fix)...)
		results = append(results, p.missingFolders(ctx)...)
		if len(results) == 0 {
			return []doctor.Result{passed(leftoversName, "None")}
		}
		return results
	}
}

func (p *Project) startLeftovers(ctx context.Context, fix bool) (results []doctor.Result) {
	for _, key := range p.killedStarts() {
		if !fix {
			results = append(results, warned(leftoversName, "The start of "+key+" was interrupted", "Finish it with 'iw start "+key+"', or take it back with 'iw doctor --fix'"))
			continue
		}
		switch whole, err := p.repairKilledStart(ctx, key); {
		case err != nil:
			results = append(results, doctor.Failure(leftoversName, err))
		case whole:
			results = append(results, warned(leftoversName, "The start of "+key+" was interrupted after its checkout, which may hold work by now", "Finish it with 'iw open "+key+"', or remove it with 'iw rm "+key+"'"))
		default:
			results = append(results, passed(leftoversName, "Took back the interrupted start of %s", key))
		}
	}
	return results
}

// missingFolders are not iw's doing, and may be on a disk that is not mounted.
func (p *Project) missingFolders(ctx context.Context) (results []doctor.Result) {
	issues, err := p.Issues(ctx)
	if err != nil {
		return []doctor.Result{doctor.Failure(leftoversName, err)}
	}
	for _, issue := range issues {
		if issue.Missing && !issue.Locked {
			results = append(results, warned(leftoversName, "The folder of "+issue.Key+" is gone: "+issue.Dir, "Tidy up with: iw rm "+issue.Key))
		}
	}
	return results
}

package project

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/key"
)

const codeForeignIssue fault.Code = "foreign_issue"

// ReadKey is ParseKey that refuses the URL of another repository's or project's issue.
func ReadKey(ctx context.Context, p *Project, raw string) (string, error) {
	if err := CheckIssueURL(ctx, p, raw); err != nil {
		return "", err
	}
	return p.ParseKey(raw)
}

// CheckIssueURL fails if raw is the URL of an issue which, going by the configuration and the remotes,
// belongs to another project. Any other text passes.
func CheckIssueURL(ctx context.Context, p *Project, raw string) error {
	issue := key.ParseIssueURL(raw)
	if issue.ID == "" {
		return nil
	}
	tracker := p.Config.Tracker
	site := apiclient.ParseSite(tracker.BaseURL)

	if whole := key.Leading(issue.ID); whole != "" {
		team, _, _ := strings.Cut(whole, "-")
		own := cmp.Or(tracker.TeamPrefix, tracker.Team)
		const hint = "Run iw in that project's repository, or give the key itself: %s"
		switch {
		case own != "" && !strings.EqualFold(team, own):
			return foreignIssue(team, own).WithHint(hint, whole)
		case site.Host != "" && site.Hostname() != issue.Host:
			return foreignIssue(issue.Host, site.Hostname()).WithHint(hint, whole)
		case tracker.Type.HasRepositories() || (tracker.Type == config.Linear && site.Host == "" && issue.Host != "linear.app"):
			return foreignIssue(issue.Host, string(tracker.Type)).WithHint(hint, whole)
		}
		return nil
	}

	homes, err := issueHomes(ctx, p)
	if err != nil || len(homes) == 0 || slices.ContainsFunc(homes, func(h home) bool { return h.has(issue.Host, issue.Repository) }) {
		return err
	}
	return foreignIssue(path.Join(issue.Host, issue.Repository), path.Join(homes[0].host, homes[0].path)).
		WithHint("Run iw in a clone of it, or set tracker.repository and tracker.baseUrl if this project's issues are there")
}

func foreignIssue(theirs, ours string) *fault.Error {
	return fault.New(codeForeignIssue, "That is an issue of %s, and this project's issues are those of %s", theirs, ours)
}

// home is a repository on a server.
type home struct {
	host, path string
	// viaSSH is set if that is how host and path are known. The host may then be an alias
	// or a server's second name, and the path lacks the server's own, if that has one.
	viaSSH bool
}

var publicHosts = map[config.TrackerType]string{config.GitHub: "github.com", config.GitLab: "gitlab.com"}

// homeOf reads a remote's address.
func homeOf(address string) home {
	repo := apiclient.ParseRemote(address)
	host := repo.Site.Hostname()
	isPublic := host == publicHosts[config.GitHub] || host == publicHosts[config.GitLab]
	return home{host: host, path: repo.Path, viaSSH: !strings.HasPrefix(address, "http") && !isPublic}
}

// has reports whether the address of an issue or a pull request can be one of this repository's.
func (h home) has(host, repository string) bool {
	host = strings.TrimPrefix(host, "www.")
	if !h.viaSSH {
		return host == strings.TrimPrefix(h.host, "www.") && strings.EqualFold(repository, h.path)
	}
	// Pages on git.example.com may be those of ssh.example.com, example.com-work or work.
	labels := strings.Split(host, ".")
	mayBeOnHost := strings.Contains(h.host, labels[max(0, len(labels)-2)]) || !strings.Contains(h.host, ".")
	samePath := h.path != "" && strings.HasSuffix(strings.ToLower("/"+repository), strings.ToLower("/"+h.path))
	return samePath && mayBeOnHost
}

// issueHomes are where the project's numbered issues may be: in tracker.repository, or else in a remote's.
func issueHomes(ctx context.Context, p *Project) ([]home, error) {
	tracker := p.Config.Tracker
	site := apiclient.ParseSite(tracker.BaseURL)
	cfg, err := p.Repo.Config(ctx)
	var homes []home
	if tracker.Repository != "" && site.Host != "" {
		return []home{{host: site.Hostname(), path: strings.TrimPrefix(site.Path+"/"+tracker.Repository, "/")}}, nil
	}
	if tracker.Repository != "" && tracker.Type == "" { // nothing says which server it is on
		homes = append(homes, home{path: tracker.Repository, viaSSH: true})
	} else if tracker.Repository != "" {
		variable := map[config.TrackerType]string{config.GitHub: "GH_HOST", config.GitLab: "GITLAB_HOST"}[tracker.Type]
		own := cmp.Or(apiclient.ParseSite(os.Getenv(variable)), apiclient.ParseSite("https://"+os.Getenv(variable)))
		homes = append(homes, home{host: cmp.Or(own.Hostname(), publicHosts[tracker.Type]), path: tracker.Repository})
	}
	for _, remote := range cfg.Remotes() {
		h := homeOf(cfg.Get("remote." + remote + ".url"))
		switch {
		case h.path == "":
		case tracker.Repository != "": // the tracker may be on the remote's server
			homes = append(homes, home{host: h.host, path: tracker.Repository})
		case site.Host != "" && (h.viaSSH || h.host != site.Hostname()):
			homes = append(homes, home{host: site.Hostname(), path: strings.TrimPrefix(site.Path+"/"+h.path, "/")})
		default:
			homes = append(homes, h)
		}
	}
	return homes, err
}

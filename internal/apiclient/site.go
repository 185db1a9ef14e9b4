package apiclient

import (
	"net/url"
	"strings"
)

// Site is the web address of a server. It holds no user name or password, so all
// of it may be shown and stored.
type Site struct {
	Scheme string
	// Host is in lower case, and has the port unless that is the scheme's own.
	Host string
	// Path is empty, or starts with a slash and does not end with one.
	Path string
}

// ParseSite reads an http or https address. Anything else gives the zero value.
func ParseSite(address string) Site {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return Site{}
	}
	usualPort := ":443"
	if u.Scheme == "http" {
		usualPort = ":80"
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	return Site{Scheme: u.Scheme, Host: host, Path: strings.TrimRight(u.EscapedPath(), "/")}
}

func (s Site) String() string { return s.Origin() + s.Path }

// Origin is the address without its path: where a token would go.
func (s Site) Origin() string { return s.Scheme + "://" + s.Host }

// Hostname is Host without a port.
func (s Site) Hostname() string { return (&url.URL{Host: s.Host}).Hostname() }

// Repo is a repository on a server.
type Repo struct {
	Site Site
	// Path is owner/name, with any subgroups between the two.
	Path string
}

// URL is the repository's page.
func (r Repo) URL() string { return r.Site.String() + "/" + r.Path }

// Owner is the user or the group that Path starts with.
func (r Repo) Owner() string {
	owner, _, _ := strings.Cut(r.Path, "/")
	return owner
}

// Name is the end of Path.
func (r Repo) Name() string { return r.Path[strings.LastIndex(r.Path, "/")+1:] }

// Same reports whether both are one repository. Forges ignore the case of a path.
func (r Repo) Same(other Repo) bool {
	return r.Site.Hostname() == other.Site.Hostname() && strings.EqualFold(r.Path, other.Path)
}

// ParseRemote reads a git remote's address, scheme://[user@]host[:port]/path or
// [user@]host:path, and guesses at its site. A local path gives the zero value.
func ParseRemote(address string) Repo {
	scheme, rest, isURL := strings.Cut(address, "://")
	authority, path, _ := strings.Cut(rest, "/")
	if !isURL {
		authority, path, _ = strings.Cut(address, ":")
	}
	authority = strings.ToLower(authority[strings.LastIndex(authority, "@")+1:])
	host, _, _ := strings.Cut(authority, ":")
	if host == "" || path == "" || strings.Contains(host, "/") {
		return Repo{}
	}
	if host == "ssh.github.com" || host == "altssh.gitlab.com" {
		_, host, _ = strings.Cut(host, ".")
	}
	site := Site{Scheme: "https", Host: host}
	if scheme == "http" || scheme == "https" {
		site = ParseSite(scheme + "://" + authority)
	}
	if site.Host == "www.github.com" || site.Host == "www.gitlab.com" {
		site.Host = strings.TrimPrefix(site.Host, "www.")
	}
	return Repo{Site: site, Path: strings.TrimSuffix(strings.Trim(path, "/"), ".git")}
}

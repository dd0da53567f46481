package git

import (
	"net/url"
	"regexp"
	"strings"
)

// scpLike matches USER@HOST:PATH, and HOST:PATH if the host has a dot. One with none may be a drive, or an alias for ssh.
var scpLike = regexp.MustCompile(`^(?:[^/@]+@([^/:]+)|([^/:@]+\.[^/:@]+)):/?(.+)$`)

// WebURL turns the address of a remote into its web page, without credentials.
// A remote that has no web page gives "".
func WebURL(remote string) string {
	u, err := url.Parse(scpLike.ReplaceAllString(remote, "ssh://$1$2/$3"))
	if err != nil || u.Host == "" {
		return ""
	}
	page := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git")}
	if u.Scheme != "http" && u.Scheme != "https" {
		page.Scheme, page.Host = "https", u.Hostname()
	}
	return page.String()
}

package git_test

import (
	"testing"

	"github.com/benchdb/benchdb/internal/git"
)

func TestWebURL_GivesThePageOfARemote(t *testing.T) {
	const page = "https://example.com/team/project"
	for _, test := range []struct{ remote, want string }{
		{page, page},
		{"https://example.com/team/project.git", page},
		{"https://example.com/team/project.git/", page},
		{"https://user:secret@example.com/team/project.git", page},
		{"https://token@example.com/team/project.git", page},
		{"https://example.com/team/project.git?token=secret#top", page},
		{"ssh://git@example.com/team/project.git", page},
		{"ssh://git@example.com:2222/team/project.git", page}, // that port is ssh's
		{"git://example.com/team/project.git", page},
		{"git@example.com:team/project.git", page},
		{"git@example.com:/team/project", page},
		{"example.com:team/project.git", page},
		{"example.com:/team/project", page},
		{"http://user:secret@example.com:3000/team/project.git", "http://example.com:3000/team/project"},
	} {
		if got := git.WebURL(test.remote); got != test.want {
			t.Errorf("WebURL(%q) = %q, want %q", test.remote, got, test.want)
		}
	}
}

func TestWebURL_IsEmptyForARemoteWithNoPage(t *testing.T) {
	for _, remote := range []string{
		"",
		"/srv/git/project.git",
		"../project",
		"file:///srv/git/project.git",
		`C:\git\project`,
		"C:/git/project",
		"alias:team/project",
		"./a.b:project",
		"https://user:secret@exa mple.com/project",
	} {
		if got := git.WebURL(remote); got != "" {
			t.Errorf("WebURL(%q) = %q, want none", remote, got)
		}
	}
}

package llm

import (
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
)

// secrets hides an endpoint's credentials. Servers repeat them in their errors.
type secrets []string

func newSecrets(e Endpoint, u *url.URL) secrets {
	const shortestKey = 4
	password, _ := u.User.Password()
	list := secrets{e.key(), password, u.RawQuery, u.User.String(), u.User.Username()}
	if u.User != nil {
		list = append(list, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	var maybeKeys []string
	for _, values := range u.Query() {
		maybeKeys = append(maybeKeys, values...)
	}
	for _, line := range e.Headers {
		maybeKeys = append(maybeKeys, strings.Fields(line[strings.IndexAny(line, ":=")+1:])...)
	}
	list = append(list, slices.DeleteFunc(maybeKeys, func(v string) bool { return len(v) < shortestKey })...)
	for _, secret := range list {
		list = append(list, url.QueryEscape(secret))
	}
	slices.SortFunc(list, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(list, func(secret string) bool { return secret == "" })
}

// hide returns err's text without credentials. A long one loses its middle, since a server's log ends with the cause.
func (s secrets) hide(err error) string {
	const head, tail = 200, 300
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	text := err.Error()
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	if len(text) > head+tail {
		text = text[:head] + " … " + text[len(text)-tail:]
	}
	return strings.ToValidUTF8(text, "")
}

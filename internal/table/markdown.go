package table

import (
	"regexp"
	"strings"

	"github.com/benchdb/benchdb/internal/textout"
)

var (
	// An underscore inside a word means nothing to Markdown, and is common in names.
	markup      = regexp.MustCompile("[\\\\`*\\[\\]|~$!#]|\\b_|_\\b")
	markupSigns = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@&#8203;", "://", ":&#8203;//")
)

// EscapeMarkdown returns one line that shows s as it is, and mentions nobody.
func EscapeMarkdown(s string) string {
	return markupSigns.Replace(markup.ReplaceAllString(textout.Printable(s), `\$0`))
}

// Markdown returns its lines. With no notes, the last are its rows.
func (s *Sheet) Markdown() []string {
	var lines []string
	if s.Title != "" && s.Len > 0 {
		lines = append(lines, "**"+EscapeMarkdown(s.Title)+"**", "")
	}
	if len(s.Heading) > 0 {
		lines = append(lines, EscapeMarkdown(strings.Join(s.Heading, " · ")), "")
	}
	for row := -2; row < s.Len && s.Len > 0; row++ {
		line := "|"
		for _, c := range s.Columns {
			switch {
			case row == -2:
				line += " " + EscapeMarkdown(c.Title) + " |"
			case row == -1 && c.Numeric:
				line += " ---: |"
			case row == -1:
				line += " --- |"
			default:
				line += " " + EscapeMarkdown(c.Texts[row]) + " |"
			}
		}
		lines = append(lines, line)
	}
	for _, note := range s.Notes {
		lines = append(lines, "", EscapeMarkdown(note))
	}
	return lines
}

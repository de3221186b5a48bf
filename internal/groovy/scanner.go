package groovy

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	dottedName = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*`)
	integer    = regexp.MustCompile(`^-?\d+`)
	reference  = regexp.MustCompile(`^\$(?:([A-Za-z_]\w{0,254})\b|\{ *([A-Za-z_]\w{0,254}) *\})`)
)

// scanner is a position in the source. Copying it is how the parser looks ahead.
type scanner struct {
	rest string
	line int
	// hashComments is for properties, where people write them whatever Groovy thinks.
	hashComments bool
}

func (s *scanner) at(prefix string) bool { return strings.HasPrefix(s.rest, prefix) }

func (s *scanner) advance(size int) string {
	passed := s.rest[:size]
	s.rest, s.line = s.rest[size:], s.line+strings.Count(passed, "\n")
	return passed
}

func (s *scanner) accept(prefix string) bool { return s.at(prefix) && s.advance(len(prefix)) != "" }

func (s *scanner) match(pattern *regexp.Regexp) string {
	return s.advance(len(pattern.FindString(s.rest)))
}

// skipSpace passes spaces and comments, up to the end of the line or a comment that is never closed.
func (s *scanner) skipSpace() {
	for {
		switch r, size := utf8.DecodeRuneInString(s.rest); {
		case r != '\n' && unicode.IsSpace(r):
			s.advance(size)
		case s.at("//"), s.hashComments && r == '#':
			comment, _, _ := strings.Cut(s.rest, "\n")
			s.advance(len(comment))
		case s.at("/*") && strings.Contains(s.rest[2:], "*/"):
			s.advance(strings.Index(s.rest[2:], "*/") + len("/**/"))
		default:
			return
		}
	}
}

func (s *scanner) skipLines() {
	for s.skipSpace(); s.accept("\n"); {
		s.skipSpace()
	}
}

// acceptNext is accept for what may come on a later line. If that is not there, nothing is passed.
func (s *scanner) acceptNext(prefix string) bool {
	ahead := *s
	if ahead.skipLines(); !ahead.accept(prefix) {
		return false
	}
	*s = ahead
	return true
}

func (s *scanner) expected(what string) error {
	switch r, _ := utf8.DecodeRuneInString(s.rest); {
	case s.at("/*"):
		return errorAt(s.line, "this comment is never closed with */")
	case s.rest == "":
		return errorAt(s.line, "the file ends where %s should be", what)
	case strings.ContainsRune("“”‘’", r):
		return errorAt(s.line, `this is a typographic quote; write " in its place`)
	}
	return errorAt(s.line, "expected %s; only data is read, and no other Groovy", what)
}

// openQuote passes the quote that starts a string, and returns it.
func (s *scanner) openQuote() string {
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if s.accept(quote) {
			return quote
		}
	}
	return ""
}

// stringParts reads on from an opening quote.
func (s *scanner) stringParts(quote string) ([]Part, error) {
	var parts []Part
	var literal strings.Builder
	for start := s.line; !s.accept(quote); {
		switch {
		case s.rest == "", s.at("\n") && len(quote) == 1:
			return nil, errorAt(start, "this string is never closed")
		case s.accept("\\\n"):
		case s.accept(`\`):
			character, size := unescape(s.rest, `\"'$`)
			if size == 0 {
				return nil, errorAt(s.line, badEscape)
			}
			literal.WriteRune(character)
			s.advance(size)
		case quote[0] == '"' && s.at("$") && reference.MatchString(s.rest):
			parts = append(parts, Part{Literal: literal.String()}, Part{Variable: strings.Trim(s.match(reference), "${ }")})
			literal.Reset()
		case quote[0] == '"' && s.at("${"):
			return nil, errorAt(s.line, `only a plain name may stand in ${...}; write \$ for a dollar sign`)
		default:
			literal.WriteString(s.advance(1))
		}
	}
	return append(parts, Part{Literal: literal.String()}), nil
}

// skipClosure reads on from an opening brace. Braces in strings and comments do not count.
func (s *scanner) skipClosure() error {
	start := s.line
	for depth := 1; depth > 0; {
		s.skipLines()
		switch quote := s.openQuote(); {
		case quote != "":
			for s.rest != "" && !s.accept(quote) {
				s.accept(`\`)
				s.advance(min(1, len(s.rest)))
			}
		case s.rest == "", s.at("/*"):
			return errorAt(start, "this closure is never closed with }")
		case s.accept("{"):
			depth++
		case s.accept("}"):
			depth--
		default:
			s.advance(1)
		}
	}
	return nil
}

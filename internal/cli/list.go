package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
)

const pageSize = 500

// whole is a reply that is read as a T, and written again with the members that T lacks too.
type whole[T any] struct {
	value T
	raw   json.RawMessage
}

func (w *whole[T]) UnmarshalJSON(content []byte) error {
	w.raw = slices.Clone(content)
	return apiclient.Unmarshal(content, &w.value)
}

func (w *whole[T]) MarshalJSON() ([]byte, error) { return w.raw, nil }

// collection is a list that the server gives in pages.
type collection struct {
	path, member string
	query        url.Values
	// limit, unless 0, is the most items to fetch.
	limit int
}

// fetch follows the pages. If the limit leaves something out, next is where that begins.
func fetch[T any](ctx context.Context, s *session, c collection) (items []T, next string, err error) {
	query := url.Values{}
	maps.Copy(query, c.query)
	for items = []T{}; ; query.Set("after", next) {
		query.Set("limit", strconv.Itoa(min(pageSize, cmp.Or(c.limit, math.MaxInt)-len(items))))
		var page map[string]json.RawMessage
		if err := s.api.Get(ctx, c.path+"?"+query.Encode(), &page); err != nil {
			return nil, "", err
		}
		var part []T
		if apiclient.Unmarshal(page[c.member], &part) != nil {
			return nil, "", s.api.Foreign()
		}
		items, next = append(items, part...), ""
		_ = json.Unmarshal(page["next_after"], &next) // the last page has none
		if next == "" || next == query.Get("after") || c.limit > 0 && len(items) >= c.limit {
			return items, next, nil
		}
	}
}

// list prints a collection, or the part that --after and --limit ask for.
func list[T any](ctx context.Context, s *session, c collection, header string, row func(T) []string) error {
	c.limit, _ = strconv.Atoi(s.flag("limit"))
	query := s.filters("after")
	maps.Copy(query, c.query)
	c.query = query
	items, next, err := fetch[*whole[T]](ctx, s, c)
	if err != nil {
		return err
	}
	page := map[string]any{c.member: items}
	if next != "" {
		page["next_after"] = next
	}
	return s.show(page, func() {
		if len(items) == 0 {
			s.log.printf("No %s found.\n", strings.ReplaceAll(c.member, "_", " "))
		}
		s.out.table(header, each(items, func(item *whole[T]) []string { return row(item.value) }))
		if next != "" {
			s.log.printf("There are more: add --after %s for the next, or --limit 0 for all.\n", shellquote.Join(next))
		}
	})
}

// call makes one request, and shows the reply.
func call[T any](ctx context.Context, s *session, method, path string, body any, forPeople func(T)) error {
	reply := &whole[T]{raw: json.RawMessage("{}")}
	if err := s.api.Do(ctx, method, path, body, reply); err != nil {
		return err
	}
	return s.show(reply, func() { forPeople(reply.value) })
}

func withPages(cmd *cobra.Command, limit uint) *cobra.Command {
	cmd.Flags().Uint("limit", limit, "most `rows` to show; 0 shows all")
	filter(cmd, "after", "begin at this `mark`, which a list that was cut short ends with", anything)
	return cmd
}

// filter adds a flag that session.filters passes on.
func filter(cmd *cobra.Command, name, usage string, complete completer) {
	cmd.Flags().String(name, "", usage)
	completeFlag(cmd, name, complete)
}

// choice adds a filter that takes one of a few words.
func choice(cmd *cobra.Command, name string, words ...string) {
	cmd.Flags().Var(&word{allowed: words}, name, "show only those of one `"+name+"`: "+strings.Join(words, ", "))
	completeFlag(cmd, name, oneOf(words...))
}

// word is the value of such a flag.
type word struct {
	value   string
	allowed []string
}

func (w *word) String() string { return w.value }
func (w *word) Type() string   { return "word" }

func (w *word) Set(value string) error {
	if !slices.Contains(w.allowed, value) {
		return fmt.Errorf("it must be one of %s", strings.Join(w.allowed, ", "))
	}
	w.value = value
	return nil
}

// filters makes a query of the flags that are given.
func (s *session) filters(names ...string) url.Values {
	query := url.Values{}
	for _, name := range names {
		if value := s.flag(name); value != "" {
			query.Set(name, value)
		}
	}
	return query
}

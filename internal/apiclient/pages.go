package apiclient

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/fault"
)

// MaxPages ends a list that would otherwise never end.
const MaxPages = 100

// Page is a part of a list.
type Page struct {
	Items []gjson.Result
	// Next names the following page, and is empty on the last.
	Next string
}

// All joins the pages of a list. The first has the name "".
func (c *Client) All(page func(name string) (Page, error)) ([]gjson.Result, error) {
	var items []gjson.Result
	name := ""
	for range MaxPages {
		got, err := page(name)
		if err != nil {
			return nil, err
		}
		items = append(items, got.Items...)
		if got.Next == "" {
			return items, nil
		}
		name = got.Next
	}
	return nil, fault.New(CodeTooLarge, "%s's list is over the limit of %d pages", c.Name, MaxPages).
		WithHint("Read it on %s's own pages", c.Name)
}

// Nodes lists a GraphQL connection. The query takes the cursor as $after. What
// stands at owner has to exist; the connection below it is empty if it is null.
func (c *Client) Nodes(ctx context.Context, query string, variables Object, owner, connection string) ([]gjson.Result, error) {
	return c.All(func(cursor string) (Page, error) {
		found, err := c.Query(ctx, query, After(cursor, variables), owner)
		return PageOf(found.Get(connection)), err
	})
}

// After is a copy of variables with the cursor as $after, unless it is empty.
func After(cursor string, variables Object) Object {
	sent := Object{}
	maps.Copy(sent, variables)
	if cursor != "" {
		sent["after"] = cursor
	}
	return sent
}

// PageOf reads a GraphQL connection.
func PageOf(connection gjson.Result) Page {
	page := Page{Items: connection.Get("nodes").Array()}
	if connection.Get("pageInfo.hasNextPage").Bool() {
		page.Next = connection.Get("pageInfo.endCursor").String()
	}
	return page
}

// Numbered lists a resource whose pages are ?page=1, ?page=2 and so on, with the
// items at field, or at the top if that is "@this". A server may cap the size of
// a page, so only an empty one ends the list, or enough, which may be nil.
func (c *Client) Numbered(ctx context.Context, path, field string, enough func(page int, items []gjson.Result) bool) ([]gjson.Result, error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	number := 0
	return c.All(func(string) (Page, error) {
		number++
		reply, err := c.Get(ctx, fmt.Sprintf("%s%slimit=50&page=%d", path, separator, number))
		if err != nil {
			return Page{}, err
		}
		items, err := c.List(reply.Get(field))
		if len(items) == 0 || (enough != nil && enough(number, items)) {
			return Page{Items: items}, err
		}
		return Page{Items: items, Next: strconv.Itoa(number + 1)}, nil
	})
}

// List reads a reply that has to be an array, or null for an empty one.
func (c *Client) List(reply gjson.Result) ([]gjson.Result, error) {
	if !reply.IsArray() && reply.Type != gjson.Null {
		return nil, c.Malformed("it is not a list")
	}
	return reply.Array(), nil
}

// Map converts each item of a list.
func Map[T any](items []gjson.Result, convert func(gjson.Result) T) []T {
	converted := make([]T, 0, len(items))
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

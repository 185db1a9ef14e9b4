package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/hocon"
	"github.com/iterative-works/iw/internal/tcpports"
)

// reader checks a key's value, and returns a function that sets it in a Config.
type reader func(v *hocon.Value, at keyPath) (func(*Config), error)

// problem says why a value is invalid. Its cause continues a sentence that starts with the key and the
// value.
type problem struct{ cause, hint string }

// check turns a text into a value.
type check[T any] func(text string) (T, *problem)

// one reads a single value. set is given the agent's or pane's name, if any.
func one[T any](parse check[T], set func(c *Config, name string, v T)) reader {
	return func(v *hocon.Value, at keyPath) (func(*Config), error) {
		value, err := scalar(v, at.key, parse)
		return func(c *Config) { set(c, at.name, value) }, err
	}
}

// many reads a list. A single value counts as a list of one, and the list is never nil.
func many(parse check[string], set func(*Config, []string)) reader {
	return manyNamed(parse, func(c *Config, _ string, values []string) { set(c, values) })
}

// manyNamed is many for a key with a name in it.
func manyNamed(parse check[string], set func(c *Config, name string, values []string)) reader {
	return func(v *hocon.Value, at keyPath) (func(*Config), error) {
		if v.Kind == hocon.Object {
			return nil, wrongType(v, at.key, "a list", fmt.Sprintf(`Write %s = ["first", "second"]`, at.key))
		}
		values := []string{}
		for _, item := range items(v) {
			if item.Kind != hocon.Text {
				return nil, wrongType(item, "each item of "+at.key, "text", "Put each item in double quotes")
			}
			if strings.TrimSpace(item.Text) == "" {
				continue
			}
			value, err := scalar(item, at.key, parse)
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
		return func(c *Config) { set(c, at.name, slices.Clone(values)) }, nil
	}
}

func items(v *hocon.Value) []*hocon.Value {
	if v.Kind == hocon.List {
		return v.Items
	}
	return []*hocon.Value{v}
}

func scalar[T any](v *hocon.Value, key string, parse check[T]) (value T, err error) {
	if v.Kind != hocon.Text {
		return value, wrongType(v, key, "a single value", "Give one value, in double quotes if it has brackets")
	}
	value, bad := parse(v.Text)
	if bad != nil {
		return value, invalid(v, key, fmt.Sprintf("%.80q %s", v.Text, bad.cause), bad.hint)
	}
	return value, nil
}

func portNames(v *hocon.Value, at keyPath) (func(*Config), error) {
	taken := map[string]string{}
	unique := func(name string) (string, *problem) {
		variable := tcpports.Variable(name)
		switch {
		case !validName(name) || !isLetter(rune(name[0])):
			return "", &problem{"is not a port name", "List names that start with a letter, as in ports = [web, db]; iw picks the numbers"}
		case taken[variable] != "":
			return "", &problem{fmt.Sprintf("and %q would both be %s", taken[variable], variable), "Rename or remove one of them"}
		case len(taken) == maxNames:
			return "", &problem{fmt.Sprintf("is one more than the %d allowed", maxNames), "Remove some"}
		}
		taken[variable] = name
		return name, nil
	}
	return many(unique, func(c *Config, names []string) { c.Ports = names })(v, at)
}

func invalid(v *hocon.Value, key, cause, hint string) error {
	return &hocon.Error{Line: v.Line, Cause: key + " " + cause, Hint: hint}
}

func wrongType(v *hocon.Value, key, wanted, hint string) error {
	found := [...]string{hocon.Null: "null", hocon.Text: "text", hocon.List: "a list", hocon.Object: "an object"}[v.Kind]
	return invalid(v, key, fmt.Sprintf("must be %s, not %s", wanted, found), hint)
}

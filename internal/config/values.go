package config

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

const hintName = "Use up to 32 letters, digits, - and _, starting with a letter or a digit"

func isLetter(r rune) bool { return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// madeOf reports whether text has only ASCII letters, digits and the extra characters.
func madeOf(text, extra string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !isLetter(r) && !isDigit(r) && !strings.ContainsRune(extra, r) })
}

func validName(name string) bool {
	return name != "" && len(name) <= 32 && madeOf(name[:1], "") && madeOf(name, "-_")
}

func optionalName(text string) (string, *problem) {
	if text != "" && !validName(text) {
		return "", &problem{"is not a name", hintName}
	}
	return text, nil
}

func oneLine(text string) (string, *problem) {
	if len(text) > 1024 {
		return "", &problem{"is longer than 1024 bytes", "Shorten it"}
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", &problem{"has a control character", `Remove it; inside double quotes a backslash is written \\`}
	}
	return text, nil
}

// command keeps the text exactly, except that a blank one is no command.
func command(text string) (string, *problem) {
	if strings.Contains(text, "\x00") {
		return "", &problem{"has a NUL character, which no shell can be given", "Remove it"}
	}
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	return text, nil
}

func projectName(text string) (string, *problem) {
	if strings.Contains(text, "/") || text == "." || text == ".." {
		return "", &problem{"is a path, not a name", "Use a name without a slash; worktree.path says where worktrees go"}
	}
	return oneLine(strings.TrimSpace(text))
}

func revision(text string) (string, *problem) {
	if strings.HasPrefix(text, "-") {
		return "", &problem{"is not a branch, tag or commit", `Name one, such as "origin/main"`}
	}
	return oneLine(text)
}

func folderName(text string) (string, *problem) {
	if !filepath.IsLocal(text) || filepath.Clean(text) == "." {
		return "", &problem{"is not a folder inside the worktree", "Name a folder, such as node_modules"}
	}
	return oneLine(filepath.Clean(text))
}

func boolean(text string) (bool, *problem) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, &problem{"is neither true nor false", "Write true or false"}
}

func spareCount(text string) (int, *problem) {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 || count > 32 {
		return 0, &problem{"is not a number of spares", "Write a whole number from 0 to 32"}
	}
	return count, nil
}

func countFrom(least int) check[int] {
	return func(text string) (int, *problem) {
		count, err := strconv.Atoi(text)
		if err != nil || count < least {
			return 0, &problem{"is not a count that iw can use", "Write a whole number from " + strconv.Itoa(least) + " up"}
		}
		return count, nil
	}
}

func timeLimit(text string) (time.Duration, *problem) {
	limit, wrong := duration(text)
	if wrong == nil && limit == 0 {
		return 0, &problem{"leaves no time", "Write a number and a unit, such as 2h"}
	}
	return limit, wrong
}

func split(text string) (port.Split, *problem) {
	s := port.Split(strings.ToLower(text))
	if !slices.Contains([]port.Split{port.Right, port.Down, port.Tab}, s) {
		return "", &problem{"is not a place for a pane", "Write right, down or tab"}
	}
	return s, nil
}

func syncByMerge(text string) (bool, *problem) {
	method := strings.ToLower(text)
	if method != "rebase" && method != "merge" {
		return false, &problem{"is not a way to sync", "Write rebase or merge"}
	}
	return method == "merge", nil
}

// ParseDuration reads HOCON's units. Only 0 may go without one: HOCON takes a bare number as milliseconds, so
// keep = 14 would empty the trash at once.
func ParseDuration(text string) (time.Duration, error) {
	length, wrong := duration(text)
	if wrong != nil {
		return 0, fault.New(fault.Usage, "'%s' %s", text, wrong.cause).WithHint("%s", wrong.hint)
	}
	return length, nil
}

func duration(text string) (time.Duration, *problem) {
	const hint = "Write a number and a unit (ms, s, m, h, d or w), such as 14d or 12 hours"
	text = strings.TrimSpace(text)
	digits := strings.TrimRightFunc(text, isLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	name := text[len(digits):]
	unit := durationUnit(name)
	switch {
	case err != nil || math.IsNaN(number) || number < 0 || (name != "" && unit == 0):
		return 0, &problem{"is not a duration", hint}
	case name == "" && number != 0:
		return 0, &problem{"has no unit", hint}
	case number*float64(unit) >= math.MaxInt64:
		return 0, &problem{"is too long", "Write at most 100000d"}
	}
	return time.Duration(number * float64(unit)), nil
}

func durationUnit(name string) time.Duration {
	if len(name) > 2 {
		name = strings.TrimSuffix(name, "s")
	}
	switch name {
	case "ns", "nano", "nanosecond":
		return time.Nanosecond
	case "us", "micro", "microsecond":
		return time.Microsecond
	case "ms", "milli", "millisecond":
		return time.Millisecond
	case "s", "second":
		return time.Second
	case "m", "minute":
		return time.Minute
	case "h", "hour":
		return time.Hour
	case "d", "day":
		return 24 * time.Hour
	case "w", "week":
		return 7 * 24 * time.Hour
	}
	return 0
}

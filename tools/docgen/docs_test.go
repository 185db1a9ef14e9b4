package main

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/cli"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/diff"
	"github.com/iterative-works/iw/internal/work/exec"
	"github.com/iterative-works/iw/internal/work/initconfig"
	"github.com/iterative-works/iw/internal/work/issues"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/internal/work/warm"
)

var project = os.DirFS("../..")

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(project, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// testSupport matches the packages that only tests import.
var testSupport = regexp.MustCompile(`/(testenv|\w+test)/`)

// product is the text of all Go that goes into the binary.
func product(t *testing.T) string {
	t.Helper()
	var all strings.Builder
	for _, top := range []string{"adapters", "cmd", "doctor", "hooks", "internal", "port"} {
		err := fs.WalkDir(project, top, func(name string, _ fs.DirEntry, err error) error {
			if path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && !testSupport.MatchString(name) {
				all.WriteString(read(t, name))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all.String()
}

// found is the set of the first group of each match.
func found(text string, patterns ...string) map[string]bool {
	set := map[string]bool{}
	for _, pattern := range patterns {
		for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(text, -1) {
			set[match[1]] = true
		}
	}
	return set
}

// rowNames are the code spans in the first column of a page's tables.
func rowNames(page string) map[string]bool {
	cells := slices.Collect(maps.Keys(found(page, `^\| ([^|]+) \|`)))
	return found(strings.Join(cells, " "), "`([^`]+)`")
}

func sameNames(t *testing.T, page string, inCode, inPage map[string]bool) {
	t.Helper()
	for name := range inCode {
		if !inPage[name] {
			t.Errorf("%s has no row for %s", page, name)
		}
	}
	for name := range inPage {
		if !inCode[name] {
			t.Errorf("%s has a row for %s, which the code lacks", page, name)
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	if read(t, "docs/commands.md") != reference(cli.Tree()) {
		t.Error("docs/commands.md is stale; run 'make docs'")
	}
}

func TestErrorCodesAreListed(t *testing.T) {
	const page = "docs/scripting.md"
	_, table, _ := strings.Cut(read(t, page), "## Errors")
	codes := found(product(t), `\bCode = "(\w+)"`, `fault\.New\("(\w+)"`, `^\tErr\w+ += errors\.New\("([a-z]+_\w+)"\)`)
	sameNames(t, page, codes, rowNames(table))
}

func TestJSONFieldsAreListed(t *testing.T) {
	const page = "docs/scripting.md"
	listed := found(read(t, page), `"(\w+)"`, "`(\\w+)`")
	results := []any{
		list.Detail{}, list.Summary{}, consent.TrustReport{}, doctor.Report{}, initconfig.Report{}, issues.Report{}, issues.Entry{}, issues.Created{},
		launch.PaneReport{}, pulls.CreateReport{}, pulls.FeedbackReport{}, pulls.MergeReport{}, remove.Trashed{},
		talk.Answered{}, talk.Screen{}, diff.Result{}, check.Result{}, exec.Report{}, warm.Report{},
	}
	for _, result := range results {
		for _, name := range jsonFields(reflect.TypeOf(result)) {
			if !listed[name] {
				t.Errorf("%s lacks the field %s of %T", page, name, result)
			}
		}
	}
}

// jsonFields are the names in a type's JSON, at any depth.
func jsonFields(of reflect.Type) (names []string) {
	switch of.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return jsonFields(of.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(of) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" {
				names = append(append(names, name), jsonFields(field.Type)...)
			}
		}
		return names
	default:
		return nil
	}
}

func TestStoredFilesAreListed(t *testing.T) {
	const page = "docs/storage.md"
	code := product(t)
	files := regexp.MustCompile(`store\.File\[\w+\]\{Path: .*"([a-z.]*\.json)"\), Version: (\w+)\}`).FindAllStringSubmatch(code, -1)
	if len(files) == 0 {
		t.Fatal("found no stored file in the code")
	}
	for _, file := range files {
		name := file[1]
		version := file[2]
		for value := range found(code, `^const `+version+` = (\d+)`) {
			version = value
		}
		if row := `(?m)^\| [^|]*` + regexp.QuoteMeta(name) + "`[^|]* \\| " + version + ` \|`; !regexp.MustCompile(row).MatchString(read(t, page)) {
			t.Errorf("%s has no row for %s at version %s", page, name, version)
		}
	}
}

func TestVariablesAreListed(t *testing.T) {
	const page = "docs/environment.md"
	code, listed := product(t), rowNames(read(t, page))
	used := found(strings.NewReplacer(`"IW_PORT_"`, `"IW_PORT_NAME"`, `"IW_REPO_"`, `"IW_REPO_NAME"`).Replace(code), `"((?:IW|HERDR)_[A-Z_]*[A-Z])[="]`)
	// Other programs' variables are listed only where they matter to a user.
	for name := range listed {
		if strings.Contains(code, `"`+name+`"`) || name == "TMPDIR" && strings.Contains(code, "os.TempDir") {
			used[name] = true
		}
	}
	sameNames(t, page, used, listed)
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := fs.Glob(project, "docs/*.md")
	for _, page := range pages {
		if !strings.Contains(read(t, "README.md"), "("+page+")") {
			t.Errorf("the README's table lacks %s", page)
		}
	}
	for _, page := range append(pages, "README.md", "CHANGELOG.md", "ARCHITECTURE.md", "CONTRIBUTING.md") {
		for link := range found(read(t, page), `\]\(([^):]+)\)`) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if text := read(t, target); anchor != "" && !slices.Contains(anchors(text), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, link)
			}
		}
	}
}

func anchors(page string) (all []string) {
	for heading := range found(page, `^#+ (.+)`) {
		words := regexp.MustCompile(`[^a-z0-9 _-]`).ReplaceAllString(strings.ToLower(heading), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

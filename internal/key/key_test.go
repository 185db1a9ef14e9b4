package key

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for raw, want := range map[string]string{
		"SHOP-12": "SHOP-12", " shop-12\n": "SHOP-12", "A1-007": "A1-007",
		"12": "APP-12", "#12": "APP-12", "012": "APP-12",
		"IW-12-fix": "IW-12", "iw-12_fix": "IW-12", "IW-12/part": "IW-12",
		"https://github.com/acme/shop/issues/12#issuecomment-3":        "APP-12",
		"https://github.com/acme/issues/issues/12":                     "APP-12",
		"https://git.example.com/a/b/-/issues/12/":                     "APP-12",
		"https://gitlab.com/a/b/-/work_items/12":                       "APP-12",
		"https://linear.app/acme/issue/WEB-7/fix-login-2":              "WEB-7",
		"https://acme.youtrack.cloud/issue/MED-40/Title":               "MED-40",
		"https://acme.atlassian.net/browse/OPS-9?focused=1":            "OPS-9",
		"https://acme.atlassian.net/jira/boards/1?selectedIssue=OPS-9": "OPS-9",

		"": "", "SHOP": "", "SHOP-": "", "-12": "", "1A-2": "", "SHOP-12x": "", "SHOP 12": "", "v-1.2": "", "../A-1": "",
		"ŠOP-1": "", "A-１": "", "ſ-1": "", "https://github.com/acme/shop-1/pull/9": "", strings.Repeat("A", 200) + "-1": "",
	} {
		if got, err := Parse(raw, "APP"); got != want || (err != nil) != (want == "") {
			t.Errorf("Parse(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
	if _, err := Parse("12", ""); err == nil || !strings.Contains(err.Error(), "team prefix") {
		t.Errorf("a number without a prefix: %v", err)
	}
}

func TestAPrefixMayHaveAnUnderscore(t *testing.T) {
	for raw, want := range map[string]string{
		"MY_APP-1": "MY_APP-1", "my_app-1": "MY_APP-1", "1": "MY_APP-1", "D_DEV-2-fix": "D_DEV-2",
		"https://jira.example.com/browse/D_DEV-2": "D_DEV-2", "ann_shop-1": "", "ann_SHOP-1": "", "_A-1": "",
	} {
		if got, _ := Parse(raw, "MY_APP"); got != want {
			t.Errorf("Parse(%q) = %q, want %q", raw, got, want)
		}
	}
	if !NamedAfter("ann/my_app-1-login", "MY_APP-1") || NamedAfter("ann/your_app-1", "MY_APP-1") {
		t.Error("a branch in lower case is not matched by the whole prefix")
	}
}

func TestForBranch(t *testing.T) {
	for branch, want := range map[string]string{
		"iw-3-login": "IW-3", "feature/IW-3": "feature-IW-3", "a/./b": "a-b", "a-/b": "a--b", "fix_é!": "fix_-",
	} {
		if got := ForBranch(branch); got != want {
			t.Errorf("ForBranch(%q) = %q, want %q", branch, got, want)
		}
	}
}

// Keys end up in file names, tmux targets and git refs.
func TestAnyTextGivesASafeKeyOrNone(t *testing.T) {
	wellFormed, safe := regexp.MustCompile(`^[A-Z][A-Z0-9_]*-[0-9]+$`), regexp.MustCompile(`^[A-Za-z0-9_-]{0,100}$`)
	pieces := []string{"a", "Z", "-", "1", "42", "/", "#", ".", " ", "\n", "é", "\xff", "$(x)", "https://h/issues/", "_"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text string
		for range random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		if key, err := Parse(text, "APP"); err == nil && (!wellFormed.MatchString(key) || Leading(key) != key) {
			t.Fatalf("Parse(%q) = %q", text, key)
		}
		if key := ForBranch(text); !safe.MatchString(key) {
			t.Fatalf("ForBranch(%q) = %q", text, key)
		}
	}
}

package wording

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// An event that no file here names would pass in silence, and such a question would panic.
func TestEveryEventAndQuestionHasWords(t *testing.T) {
	t.Parallel()
	var words []byte
	own, _ := filepath.Glob("*.go")
	for _, path := range own {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		words = append(words, text...)
	}
	ofOperations, _ := filepath.Glob("../work/*/events.go")
	ofOthers, _ := filepath.Glob("../*/events.go")
	if len(ofOperations) == 0 || len(ofOthers) == 0 {
		t.Fatal("no events were found")
	}
	for _, path := range append(ofOperations, ofOthers...) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			declared, ok := node.(*ast.TypeSpec)
			if !ok || !declared.Name.IsExported() {
				continue
			}
			if _, isStruct := declared.Type.(*ast.StructType); !isStruct {
				continue
			}
			name := file.Name.Name + "." + declared.Name.Name
			if !regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).Match(words) {
				t.Errorf("%s has no words", name)
			}
		}
	}
}

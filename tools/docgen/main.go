// Command docgen writes what is generated from iw's commands: the reference in
// docs, and the man pages and completions that are installed with iw.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/iterative-works/iw/internal/cli"
)

func main() {
	referencePath := flag.String("reference", "", "write the command reference to this file")
	shareDir := flag.String("share", "", "write man pages and completions below this folder")
	name := flag.String("name", "iw", "the name under which the program is installed")
	flag.Parse()
	root := cli.Tree()
	root.Use = *name
	root.InitDefaultCompletionCmd()
	var err error
	if *referencePath != "" {
		err = os.WriteFile(*referencePath, []byte(reference(root)), 0o644)
	}
	if *shareDir != "" {
		err = errors.Join(err, writeShare(root, *shareDir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// writeShare lays the files out as they go below PREFIX/share.
func writeShare(root *cobra.Command, dir string) error {
	var errs []error
	in := func(folder, name string) string {
		errs = append(errs, os.MkdirAll(filepath.Join(dir, folder), 0o755))
		return filepath.Join(dir, folder, name)
	}
	root.DisableAutoGenTag = true
	err := errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Manual: "iw manual"}, in("man/man1", "")),
		root.GenBashCompletionFileV2(in("bash-completion/completions", root.Name()), true),
		root.GenZshCompletionFile(in("zsh/site-functions", "_"+root.Name())),
		root.GenFishCompletionFile(in("fish/vendor_completions.d", root.Name()+".fish"), true),
	)
	return errors.Join(append(errs, err)...)
}

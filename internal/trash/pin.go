package trash

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// An entry's pin is the ref pinPrefix + ID. A commit cannot hold an annotated
// tag, so each of those has a ref of its own, whose name starts the same.
const pinPrefix = "refs/iw/trash/"

// pin makes every object that r reaches reachable from the entry's pin. When
// that is HEAD alone, the pin is HEAD. Otherwise it is a new commit, with the
// commits as parents and the other objects in its tree.
func (c removal) pin(ctx context.Context, admin string, r roots, work Work) error {
	head := r.index.head
	names := slices.Clone(r.named)
	if r.index != work.committed && r.index.size > 0 {
		indexed, err := indexedObjects(ctx, admin, head)
		if err != nil && !has(work.Items, Unknown) {
			return err
		}
		names = append(names, indexed...)
	}
	if len(names) == 0 {
		return nil
	}
	common := c.t.repo.Common
	if len(names) == 1 && names[0] == head && !has(work.Items, Unknown) {
		return c.write(ctx, plumbing(common, "update-ref", pinPrefix+c.ID, head))
	}
	if head != "" {
		names = append(names, head+"^{tree}")
	}
	found, err := lines(ctx, plumbing(common, "cat-file", "--buffer", "--batch-check=%(objecttype) %(objectname)"), names...)
	if err != nil {
		return err
	}
	objects := byType(found)
	commit, err := c.pinCommit(ctx, objects)
	if err != nil {
		return err
	}
	updates := []string{"update " + pinPrefix + c.ID + " " + commit}
	for _, tag := range objects["tag"] {
		updates = append(updates, "update "+pinPrefix+c.ID+"-"+tag+" "+tag)
	}
	return c.write(ctx, plumbing(common, "update-ref", "--stdin"), updates...)
}

// indexedObjects lists what the index names and head's tree lacks: every stage,
// the cached trees, and the record of resolved conflicts.
func indexedObjects(ctx context.Context, admin, head string) ([]string, error) {
	// --single-worktree only bears on the options after it.
	args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing",
		"--single-worktree", "--indexed-objects"}
	if head != "" {
		args = append(args, "--not", head+"^{tree}")
	}
	return lines(ctx, plumbing(admin, append(args, "--")...))
}

// byType sorts cat-file's answers. Names that it did not know end up under no type.
func byType(answers []string) map[string][]string {
	slices.Sort(answers)
	objects := map[string][]string{}
	for _, answer := range slices.Compact(answers) {
		if kind, id, _ := strings.Cut(answer, " "); isID(id) {
			objects[kind] = append(objects[kind], id)
		}
	}
	return objects
}

// pinCommit writes the commit by hand, so that it needs no identity and no key
// to sign with, and takes any number of parents.
func (c removal) pinCommit(ctx context.Context, objects map[string][]string) (string, error) {
	common := c.t.repo.Common
	tree := objects["tree"]
	if len(tree) != 1 || len(objects["blob"]) > 0 {
		var entries []string
		for kind, mode := range map[string]string{"blob": "100644", "tree": "040000"} {
			for _, id := range objects[kind] {
				entries = append(entries, fmt.Sprintf("%s %s %s\t%s", mode, kind, id, id))
			}
		}
		var err error
		tree, err = lines(ctx, plumbing(common, "mktree"), entries...)
		if err != nil {
			return "", err
		}
	}
	text := []string{"tree " + strings.Join(tree, "")}
	for _, parent := range objects["commit"] {
		text = append(text, "parent "+parent)
	}
	who := fmt.Sprintf("iw <iw@localhost> %d +0000", c.RemovedAt.Unix())
	text = append(text, "author "+who, "committer "+who, "", "iw trash: "+c.Key)
	commit, err := lines(ctx, plumbing(common, "hash-object", "-t", "commit", "-w", "--stdin"), text...)
	return strings.Join(commit, ""), err
}

// pins lists the refs of the entries whose id starts with prefix.
func (t *Trash) pins(ctx context.Context, prefix string) ([]string, error) {
	return lines(ctx, plumbing(t.repo.Common, "for-each-ref", "--format=%(refname)", pinPrefix+prefix+"*"))
}

func (c *LockedEntry) unpin(ctx context.Context) error {
	refs, err := c.t.pins(context.WithoutCancel(ctx), c.ID)
	if len(refs) == 0 {
		return err
	}
	for i, ref := range refs {
		refs[i] = "delete " + ref
	}
	// Deleting any ref locks packed-refs, so parallel runs must take turns.
	return c.write(ctx, plumbing(c.t.repo.Common, "-c", "core.packedRefsTimeout=5000", "update-ref", "--stdin"), refs...)
}

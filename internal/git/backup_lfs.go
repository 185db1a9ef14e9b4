package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/iterative-works/iw/internal/paths"
)

// An LFS pointer is a blob of less than lfsPointerLimit bytes, which names its file in this line.
const (
	lfsPointerLimit = 1024
	lfsPointerLine  = `(?m)^oid sha256:([0-9a-f]{64})$`
)

// saveLFSFiles adds the LFS files that the saved blobs point to, as far as the repository has them.
func (b Backup) saveLFSFiles(ctx context.Context) error {
	usesLFS := paths.IsDir(filepath.Join(b.repo.Common, "lfs")) || configMentions(b.repo.Common, "[lfs")
	if !usesLFS {
		return nil
	}
	oids, err := b.lfsPointers(ctx)
	if err != nil {
		return err
	}
	for _, oid := range oids {
		file, err := b.repo.lfsFile(ctx, oid)
		if err != nil {
			return err
		}
		if err := linkOrCopy(file, filepath.Join(b.dir, "lfs", oid)); err != nil {
			return err
		}
	}
	return nil
}

// lfsPointers lists the ids of the LFS files that the saved blobs point to.
func (b Backup) lfsPointers(ctx context.Context) ([]string, error) {
	saved, err := b.objects(ctx)
	var small []string
	for _, o := range saved {
		if o.kind == "blob" && o.size < lfsPointerLimit {
			small = append(small, o.id)
		}
	}
	if err != nil || len(small) == 0 {
		return nil, err
	}
	blobs, err := withLines(b.command("cat-file", "--batch", "--buffer"), small).Output(ctx)
	var oids []string
	for _, match := range regexp.MustCompile(lfsPointerLine).FindAllSubmatch(blobs, -1) {
		oids = append(oids, string(match[1]))
	}
	return oids, err
}

func (b Backup) restoreLFSFiles(ctx context.Context) error {
	saved, _ := os.ReadDir(filepath.Join(b.dir, "lfs")) // most backups have no such folder
	for _, entry := range saved {
		oid := entry.Name()
		if filepath.Ext(oid) != "" { // a copy that was killed
			continue
		}
		file, err := b.repo.lfsFile(ctx, oid)
		if err != nil {
			return err
		}
		if err := linkOrCopy(filepath.Join(b.dir, "lfs", oid), file); err != nil {
			return err
		}
	}
	return nil
}

// lfsFile is where git-lfs stores the file with this id.
func (r *Repo) lfsFile(ctx context.Context, oid string) (string, error) {
	cfg, err := r.Config(ctx)
	storage := paths.From(r.Common, cmp.Or(cfg.Get("lfs.storage"), "lfs"))
	return filepath.Join(storage, "objects", oid[:2], oid[2:4], oid), err
}

// linkOrCopy gives a file that never changes a second name, and copies it only where a
// hard link is impossible. It does nothing if from is absent or to exists.
func linkOrCopy(from, to string) error {
	if !paths.Exists(from) || paths.Exists(to) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	part, err := os.Create(to + ".part")
	if err != nil {
		return err
	}
	_, err = io.Copy(part, source)
	if err := errors.Join(err, part.Close()); err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	return os.Rename(part.Name(), to)
}

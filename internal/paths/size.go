package paths

import (
	"context"
	"io/fs"
	"path/filepath"
)

// Size adds up the files under dir that can be read, and follows no link. If ctx
// ends first, it gives what it has counted so far, and complete is false.
func Size(ctx context.Context, dir string) (bytes int64, complete bool) {
	err := filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return ctx.Err()
	})
	return bytes, err == nil
}

package copyfiles

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"
)

// warnOfVirtualenvs names each that is copied with the main checkout's path in it.
// Activating such a copy, or installing into it, uses the original.
func (p *plan) warnOfVirtualenvs(ctx context.Context) {
	for _, e := range p.copies {
		if dir := path.Dir(e.path); path.Base(e.path) == "pyvenv.cfg" && p.leadsBack(ctx, dir) {
			p.warn("%q is a virtualenv, and its copy leads back to the main checkout; leave it out, and make one in hooks.setup", dir)
		}
	}
}

// leadsBack reads the files in which a virtualenv names itself, or a package that is installed as editable.
func (p *plan) leadsBack(ctx context.Context, dir string) bool {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`).Replace(dir)
	files, _ := p.from.glob(ctx, path.Join(literal, "{bin/activate,bin/pip,lib/*/site-packages/*.pth}"))
	return slices.ContainsFunc(files, func(name string) bool {
		const head = 16 << 10
		file, err := p.from.open(name)
		if err != nil {
			return false
		}
		defer file.Close()
		text, _ := io.ReadAll(io.LimitReader(file, head))
		return bytes.Contains(text, []byte(p.from.dir))
	})
}

package copyfiles

import (
	"bytes"
	"context"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// environment is a kind of folder that may have its own absolute path written into its
// files. A copy of such a folder builds, runs or installs into the original.
type environment struct {
	noun string
	// marker is the file by which it is known, and files is a glob of those that may hold the path.
	marker, files string
}

var environments = []environment{
	{"virtualenv", "pyvenv.cfg", "{bin/*,lib/*/site-packages/{*.pth,*.egg-link,__editable__*.py}}"},
	{"conda environment", "conda-meta/history", "{bin/*,conda-meta/history}"},
	{"CMake build folder", "CMakeCache.txt", "CMakeCache.txt"},
}

// absoluteVirtualenv also catches a virtualenv that was made under another spelling of the checkout's path.
var absoluteVirtualenv = regexp.MustCompile(`VIRTUAL_ENV=["']?/`)

// Unmovable is a folder that works only where it was made.
type Unmovable struct {
	Dir string
	// Noun says what it is, such as "virtualenv".
	Noun string
	// files are its marker, and those that hold the path.
	files []string
}

// FindUnmovable looks for such folders among the named files of the checkout at dir.
func FindUnmovable(ctx context.Context, dir string, names []string) ([]Unmovable, error) {
	checkout, err := openTree(dir)
	if err != nil {
		return nil, err
	}
	defer checkout.root.Close()
	return checkout.findUnmovable(ctx, names), nil
}

func (t *tree) findUnmovable(ctx context.Context, names []string) []Unmovable {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, "}", `\}`)
	var found []Unmovable
	for _, name := range names {
		for _, kind := range environments {
			if name != kind.marker && !strings.HasSuffix(name, "/"+kind.marker) {
				continue
			}
			dir := path.Clean(strings.TrimSuffix(name, kind.marker))
			files, _ := t.glob(ctx, path.Join(escape.Replace(dir), kind.files))
			if files = slices.DeleteFunc(files, t.isMovable); len(files) > 0 {
				found = append(found, Unmovable{Dir: dir, Noun: kind.noun, files: append(files, name)})
			}
		}
	}
	return found
}

// isMovable reports whether a file is free of the checkout's path.
func (t *tree) isMovable(name string) bool {
	const head = 64 << 10
	file, err := t.open(name)
	if err != nil {
		return true
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, head))
	return !bytes.Contains(text, []byte(t.dir)) && !absoluteVirtualenv.Match(text)
}

// leaveOutUnmovable takes such folders off the list of copies. Of one that is also a
// folder of sources, it takes off only the files that hold the path.
func (p *plan) leaveOutUnmovable(ctx context.Context) {
	leftOut := map[string]bool{}
	for _, found := range p.from.findUnmovable(ctx, slices.Sorted(maps.Keys(p.seen))) {
		p.warn("%q is a %s that leads back to the main checkout, so it is left out; make one in hooks.setup", found.Dir, found.Noun)
		if found.Dir != "." && !p.from.holding[found.Dir] {
			leftOut[found.Dir] = true
		}
		for _, name := range found.files {
			leftOut[name] = true
		}
	}
	p.copies = slices.DeleteFunc(p.copies, func(e entry) bool { return under(leftOut, e.path) })
}

package main

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// The picture's measures, in pixels, and its colours.
const (
	cellWidth, cellHeight = 8.4, 20.0
	margin, titleBar      = 14.0, 34.0
	paper, ink            = "#1b1e28", "#d9dee9"
)

func palette() []string {
	return []string{paper, "#f7768e", "#9ece6a", "#e5c07b", "#7aa2f7", "#c099ff", "#6fd3e8", ink}
}

// pen is the attributes that iw uses.
type pen struct {
	colour             string
	bold, dim, reverse bool
}

// set applies the parameters of an SGR sequence.
func (p *pen) set(parameters string) {
	for parameter := range strings.SplitSeq(parameters, ";") {
		switch n, _ := strconv.Atoi(parameter); {
		case n == 0:
			*p = pen{}
		case n == 1:
			p.bold = true
		case n == 2:
			p.dim = true
		case n == 7:
			p.reverse = true
		case n == 39:
			p.colour = ""
		case 30 <= n && n <= 37:
			p.colour = palette()[n-30]
		}
	}
}

// draw turns the output of capture-pane -e into a terminal window.
func draw(screen, title string, columns, rows int) string {
	width := float64(columns)*cellWidth + 2*margin
	height := float64(rows)*cellHeight + titleBar + margin
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-size="14" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace">
<title>%s</title>
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
<text x="50%%" y="21" text-anchor="middle" font-size="12" opacity=".55" fill="%s">%[3]s</text>
`, width, height, html.EscapeString(title), paper, ink)
	for n, colour := range []int{1, 3, 2} {
		fmt.Fprintf(&svg, `<circle cx="%d" cy="17" r="5.5" fill="%s"/>`+"\n", 22+18*n, palette()[colour])
	}
	// Each word has its own place, so that columns line up in any font.
	token := regexp.MustCompile(`\x1b\[([0-9;]*)m| +|─+|[^\x1b ─]+`)
	var p pen
	for row, line := range strings.Split(screen, "\n") {
		x := margin
		y := titleBar + float64(row)*cellHeight
		for _, match := range token.FindAllStringSubmatch(line, -1) {
			if match[0][0] == '\x1b' {
				p.set(match[1])
				continue
			}
			length := float64(ansi.StringWidth(match[0])) * cellWidth
			svg.WriteString(p.write(match[0], x, y, length))
			x += length
		}
	}
	return svg.String() + "</svg>\n"
}

// write draws a word, a run of spaces or a rule, whose cells begin at x and y.
func (p pen) write(text string, x, y, length float64) (svg string) {
	fill := cmp.Or(p.colour, ink)
	if p.reverse {
		svg = fmt.Sprintf(`<rect x="%.1f" y="%.0f" width="%.1f" height="%.0f" fill="%s" shape-rendering="crispEdges"/>`+"\n", x, y, length, cellHeight, fill)
		fill = paper
	}
	look := fmt.Sprintf(`fill="%s"`, fill)
	if p.dim {
		look += ` opacity=".55"`
	}
	if p.bold {
		look += ` font-weight="bold"`
	}
	switch {
	case text[0] == ' ':
		return svg
	case strings.HasPrefix(text, "─"):
		return svg + fmt.Sprintf(`<rect x="%.1f" y="%.0f" width="%.1f" height="1" %s/>`+"\n", x, y+cellHeight/2, length, look)
	}
	return svg + fmt.Sprintf(`<text x="%.1f" y="%.0f" textLength="%.1f" %s>%s</text>`+"\n", x, y+cellHeight*3/4, length, look, html.EscapeString(text))
}

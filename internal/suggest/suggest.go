// Package suggest measures how far a mistyped word is from a known one.
package suggest

// Distance counts the insertions, deletions, changes and swaps from a to b.
func Distance(a, b string) int {
	width := len(b) + 1
	d := make([]int, (len(a)+1)*width)
	for i := range len(a) + 1 {
		for j := range width {
			at := i*width + j
			if i == 0 || j == 0 {
				d[at] = i + j
				continue
			}
			change := d[at-width-1]
			if a[i-1] != b[j-1] {
				change++
			}
			d[at] = min(change, d[at-1]+1, d[at-width]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[at] = min(d[at], d[at-2*width-2]+1)
			}
		}
	}
	return d[len(d)-1]
}

// Tolerance is the Distance up to which a word may have been meant for known.
func Tolerance(known string) int {
	if len(known) > 6 {
		return 2
	}
	return 1
}

package warm

import "testing"

// CallEveryCheckoutSlow lasts until the test ends.
func CallEveryCheckoutSlow(t *testing.T) {
	usual := slowCheckout
	slowCheckout = 0
	t.Cleanup(func() { slowCheckout = usual })
}

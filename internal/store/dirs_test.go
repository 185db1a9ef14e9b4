package store

import (
	"strings"
	"testing"
)

func TestRuntimeDirLeavesRoomForASocketOnMacOS(t *testing.T) {
	const usual = "/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/"
	if got := runtimeDirIn(usual, 501); got != usual+"iw-501" {
		t.Errorf("got %s", got)
	}
	for length := range 110 {
		for _, uid := range []int{0, 501, 1876543210} {
			if dir := runtimeDirIn("/"+strings.Repeat("x", length), uid); len(dir)+RoomInRuntimeDir > 103 {
				t.Errorf("%s is too long", dir)
			}
		}
	}
}

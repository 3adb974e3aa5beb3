package attach

import "testing"

func TestOnlyTheImagesOwnRootDeviceIsNoExtraVolume(t *testing.T) {
	for _, c := range []struct {
		family     Family
		xvda, sda1 int
	}{{AL2023, 0, 1}, {AL2, 0, 1}, {Bottlerocket, 0, 1}, {Windows, 1, 0}, {Custom, 0, 0}} {
		image := Image{Family: c.family}
		xvda, sda1 := image.ExtraVolumes([]string{"/dev/xvda"}), image.ExtraVolumes([]string{"/dev/sda1"})
		if xvda != c.xvda || sda1 != c.sda1 {
			t.Errorf("family %d: /dev/xvda adds %d, and /dev/sda1 %d", c.family, xvda, sda1)
		}
	}
}

//go:build e2e

// Package picture_test draws the map with resvg, which is no browser, and looks at the pixels.
package picture_test

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/harness"
)

const (
	white, black, ink               = "#ffffff", "#000000", "#1f2328"
	system, interfaces              = "#59636e", "#b39ddb"
	used, free, unsafe              = "#0b62c4", "#a5d8b0", "#cf222e"
	darkPage, darkInk, darkFreeSlot = "#0d1117", "#e6edf3", "#2b6a3f"
)

func output(t *testing.T, stdin, program string, args ...string) []byte {
	command := exec.Command(program, args...)
	var stderr strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return printed
}

// example returns the SVG of examples/map, with more settings for the driver's add-on.
func example(t *testing.T, addon string) string {
	command, err := harness.Command()
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(harness.Root(), "examples", "map")
	const name = "- name: aws-ebs-csi-driver\n"
	cluster := strings.Replace(harness.ReadFile(t, filepath.Join(folder, "cluster.yaml")), name, name+"    "+addon+"\n", 1)
	return string(output(t, cluster, command, "map", "--format", "svg", "-", filepath.Join(folder, "workloads.yaml")))
}

// picture holds the colour of each pixel, row by row.
type picture [][]string

func draw(t *testing.T, svg string) picture {
	resvg := harness.Tool(t, "resvg")
	// The font is the one that scripts/conda puts beside it, so that every machine draws the same.
	printed := output(t, svg, resvg, "--skip-system-fonts", "--use-fonts-dir", filepath.Join(resvg, "..", "..", "fonts"),
		"--monospace-family", "DejaVu Sans", "--zoom", "2", "-", "-c")
	drawn, err := png.Decode(bytes.NewReader(printed))
	if err != nil {
		t.Fatal(err)
	}
	rows := make(picture, drawn.Bounds().Dy())
	for y := range rows {
		for x := range drawn.Bounds().Dx() {
			c := color.NRGBAModel.Convert(drawn.At(x, y)).(color.NRGBA)
			rows[y] = append(rows[y], fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
		}
	}
	return rows
}

// shares returns how much of the picture has each colour.
func (p picture) shares() map[string]float64 {
	shares := map[string]float64{}
	for _, row := range p {
		for _, colour := range row {
			shares[colour] += 1 / float64(len(p)*len(row))
		}
	}
	return shares
}

// firstBar counts the cells of each colour in the topmost bar that has network interfaces.
func (p picture) firstBar() string {
	const narrowest, widest = 13, 16
	for _, row := range p {
		cells, width := map[string]int{}, 0
		for x := 1; x < len(row); x++ {
			if width++; row[x] != row[x-1] {
				if width >= narrowest && width <= widest {
					cells[row[x-1]]++
				}
				width = 0
			}
		}
		if cells[interfaces] > 0 {
			return fmt.Sprintf("%d system, %d interfaces, %d used, %d free, %d unsafe",
				cells[system], cells[interfaces], cells[used], cells[free], cells[unsafe])
		}
	}
	return "no bar"
}

func TestTheMapIsInkOnAWhitePage(t *testing.T) {
	shares := draw(t, example(t, "")).shares()
	if shares[white] < 0.8 || shares[ink] < 0.002 || shares[black] > 0.001 {
		t.Errorf("%.3f is white, %.3f is ink and %.3f is black", shares[white], shares[ink], shares[black])
	}
}

// resvg knows no dark scheme, so it gets that scheme's rules without their condition.
func TestTheDarkSchemeChangesEveryColour(t *testing.T) {
	condition := regexp.MustCompile(`(?s)@media \(prefers-color-scheme: dark\) \{(.*)\}\s*</style>`)
	shares := draw(t, condition.ReplaceAllString(example(t, ""), "$1</style>")).shares()
	if shares[darkPage] < 0.8 || shares[darkInk] < 0.002 || shares[darkFreeSlot] == 0 {
		t.Errorf("%.3f is the page and %.3f is ink", shares[darkPage], shares[darkInk])
	}
	for _, light := range []string{white, ink, interfaces, used, free, unsafe} {
		if shares[light] > 0.0001 {
			t.Errorf("%.4f is still %s", shares[light], light)
		}
	}
}

func TestABarHasACellForEachSlot(t *testing.T) {
	for addon, want := range map[string]string{
		"": "1 system, 7 interfaces, 3 used, 14 free, 7 unsafe",
		"configurationValues: 'node: {volumeAttachLimit: 5}'": "1 system, 7 interfaces, 3 used, 2 free, 0 unsafe",
		"configurationValues: 'node: {volumeAttachLimit: 3}'": "1 system, 7 interfaces, 3 used, 0 free, 0 unsafe",
	} {
		if got := draw(t, example(t, addon)).firstBar(); got != want {
			t.Errorf("with %q: got %s, want %s", addon, got, want)
		}
	}
}

package phrase_test

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

func TestAShellGetsTheWordAsItWas(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no sh")
	}
	for _, text := range []string{
		"", "charts/db", "my chart", "it's", `a"b`, "$HOME", "$(echo a)", "`echo a`", "a;b", "a&b", "a|b", "*", "~",
		"#a", `a\b`, "a\nb", "{a,b}", "=a", "naïve", "!a",
	} {
		got, err := exec.Command("sh", "-c", "printf '[%s]' "+phrase.ShellWord(text)).Output()
		if want := "[" + text + "]"; err != nil || string(got) != want {
			t.Errorf("want %q, got %q, %v", want, got, err)
		}
	}
}

func TestAPathIsQuotedOnlyIfItMustBe(t *testing.T) {
	for path, want := range map[string]string{"charts/db-1.2": "charts/db-1.2", "a b": "'a b'", "--debug": "./--debug"} {
		if got := phrase.ShellPath(path); got != want {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}

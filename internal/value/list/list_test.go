package list

import (
	"fmt"
	"testing"
)

func TestNoneChangesItsArgument(t *testing.T) {
	all, isOdd := []int{3, 2, 1, 2}, func(n int) bool { return n%2 == 1 }
	got := fmt.Sprint(Where(all, isOdd), Map(all, isOdd), Distinct(all), Group(all, isOdd), all)
	if want := "[3 1] [true false true false] [1 2 3] [[3 1] [2 2]] [3 2 1 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

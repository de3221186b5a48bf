package output_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/internal/output"
)

func TestTailKeepsTheEndAsText(t *testing.T) {
	var tail output.Tail
	fmt.Fprint(&tail, strings.Repeat("é", runtime.MaxOutputBytes))
	fmt.Fprint(&tail, "\x00\xffend")
	assert.Equal(t, strings.Repeat("é", (runtime.MaxOutputBytes-5)/2)+"end", tail.String())
}
